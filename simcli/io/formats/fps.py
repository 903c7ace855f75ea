"""FPS fingerprints: hex digits, a tab and an id on each line."""

import re
from binascii import a2b_hex

import numpy as np

from simcli.data.dataset import Dataset, Numbered
from simcli.errors import SimcliError
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.storage import bits_of


def read(source: Source, options: ReadOptions) -> Dataset:
    packed, ids, size, declared = bytearray(), [], 0, None
    for number, line in enumerate(source.lines(), 1):
        digits, tab, fields = line.partition(b"\t")
        try:
            fingerprint = a2b_hex(digits)
        except ValueError:
            fingerprint = b""
        size = size or len(fingerprint)
        if tab and size and len(fingerprint) == size:
            packed += fingerprint
            ids.append(fields.partition(b"\t")[0].strip())
        elif line.startswith(b"#"):
            declared = declared or re.match(rb"(?i)#num_bits ?= ?(\d{1,18})", line)
        elif line.strip():
            raise SimcliError(
                f"{source.name}, line {number}: expected pairs of hex digits, as many on every line, "
                "then a tab and an id."
            )
    if not ids:
        raise SimcliError(f"{source.name} has no fingerprints.")
    width = int(declared[1]) if declared else 8 * size
    if (width + 7) // 8 != size:
        raise SimcliError(f"{source.name}: #num_bits={width} does not fit {2 * size} hex digits a line.")
    octets = np.frombuffer(packed, np.uint8).reshape(len(ids), size)
    if width % 8:
        octets[:, -1] &= (1 << width % 8) - 1
    names = source.part(b"\n".join(ids)).split("\n")
    return Dataset(names, Numbered(width), bits_of(octets, width), source=source.name, kind="fingerprints")

"""FPS fingerprints: hex digits, a tab and an id on each line."""

import binascii
import re

import numpy as np

from simcli.dataset import Dataset, Numbered
from simcli.errors import SimcliError
from simcli.read.options import ReadOptions
from simcli.read.source import Source
from simcli.read.storage import bits_of


def read(source: Source, options: ReadOptions) -> Dataset:
    lines = source.lines()
    records = [line.split(b"\t", 2) for line in lines if line and line[0] != ord("#") and not line.isspace()]
    if not records:
        raise SimcliError(f"{source.name} has no fingerprints.")
    digits = len(records[0][0])
    try:
        ids = b"\n".join([record[1].strip() for record in records])
        packed = list(map(binascii.a2b_hex, [record[0] for record in records]))
    except (IndexError, binascii.Error):
        raise _bad_line(source, lines, digits) from None
    if not digits or len(set(map(len, packed))) > 1:
        raise _bad_line(source, lines, digits)
    octets = np.frombuffer(bytearray().join(packed), np.uint8).reshape(len(records), -1)

    declared = re.search(rb"(?im)^#num_bits ?= ?(\d{1,18})", b"\n".join(lines[:100]))
    width = int(declared[1]) if declared else 4 * digits
    if (width + 7) // 8 != octets.shape[1]:
        raise SimcliError(
            f"{source.name}: #num_bits={width} does not fit fingerprints of {digits} hex digits."
        )
    if width % 8:
        octets[:, -1] &= (1 << width % 8) - 1
    return Dataset(source.part(ids).split("\n"), Numbered(width), bits_of(octets, width), source=source.name)


def _bad_line(source: Source, lines: list[bytes], digits: int) -> SimcliError:
    good = re.compile(rb"#|\s*$|(?:[0-9a-fA-F]{2}){%d}\t" % max(digits // 2, 1))
    line = next(at for at, line in enumerate(lines) if not good.match(line)) + 1
    return SimcliError(
        f"{source.name}, line {line}: expected pairs of hex digits, as many on every line, then a tab and an id."
    )

"""Named strings: FASTA's sequences, and SMILES files with a molecule and its name on each line."""

import re

from simcli.errors import SimcliError
from simcli.io.formats.lines import strings_table
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read_fasta(source: Source, options: ReadOptions) -> Table:
    """A record's id is the first word after its `>`. Small letters only mark repeats, and become capitals."""
    above, *records = re.split(r"(?m)^>", "\n".join(source.text().splitlines()[options.skip_rows :]))
    if above.strip() or not records:
        raise SimcliError(f"{source.name}: expected FASTA, whose first line starts with `>`.")
    titles, _, sequences = zip(*(record.partition("\n") for record in records))
    ids = [next(iter(title.split()), "") for title in titles]
    return strings_table(["".join(sequence.split()).upper() for sequence in sequences], source.name, ids)


def read_smiles(source: Source, options: ReadOptions) -> Table:
    lines = source.text().splitlines()[options.skip_rows :]
    rows = [line.split(maxsplit=1) for line in lines if line.strip() and not line.startswith("#")]
    has_header = rows and "smiles" in rows[0][0].lower() if options.header is None else options.header
    rows = rows[bool(has_header) :]
    return strings_table([row[0] for row in rows], source.name, [row[-1].partition("\t")[0] for row in rows])

"""The registry of formats. To add one, write its module and give it a line here.

A format's function takes a Source and the ReadOptions, and returns a Table or a Dataset.
"""

from typing import NamedTuple


class Format(NamedTuple):
    function: str  # module.function within this package, imported on use
    suffixes: tuple[str, ...] = ()
    magic: tuple[bytes, ...] = ()  # first bytes, which outrank the suffix
    member: str = ""  # how a name inside its zip archive ends
    opening: bytes = b""  # a pattern for the start of its text, tried when the suffix says nothing
    sheets: bool = False  # whether it holds several tables, of which --sheet picks one


_VECTOR = rb"(?: -?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"

REGISTRY = {
    "csv": Format("delimited.read", (".csv", ".psv")),
    "tsv": Format("delimited.read", (".tsv", ".tab")),
    "json": Format("json.read", (".json",), opening=rb'\s*(?:\{\s*["}]|\[\s*(?:[-\d"{\[\]]|null))'),
    "jsonl": Format("json.read_lines", (".jsonl", ".ndjson")),
    "xlsx": Format(
        "excel.read", (".xlsx", ".xlsm", ".xls"), (b"\xd0\xcf\x11\xe0",), member="workbook.xml", sheets=True
    ),
    "ods": Format("excel.read", (".ods",), member="content.xml", sheets=True),
    "parquet": Format("parquet.read", (".parquet", ".pq"), (b"PAR1\x15",)),
    "npy": Format("arrays.read_npy", (".npy",), (b"\x93NUMPY",)),
    "npz": Format("arrays.read_npz", (".npz",), member=".npy", sheets=True),
    "arff": Format("arff.read", (".arff",), opening=rb"(?i)(?:\s|%[^\r\n]*+)*+@relation"),
    "fps": Format("fps.read", (".fps",), (b"#FPS1",), opening=rb"#num_bits="),
    "libsvm": Format(
        "libsvm.read",
        (".libsvm", ".svm", ".svmlight"),
        opening=rb"(?:\s|#[^\r\n]*+|[-+]?\d+[ \t]*[\r\n])*+"
        rb"[-+\d.,]+(?:[ \t]+(?:qid|\d+):[-+\d.eE]+)++[ \t]*(?:[#\r\n]|$)",
    ),
    "vectors": Format(
        "vectors.read",
        (".vec", ".glove", ".w2v"),
        opening=rb"\d+ \d+ ?\r?\n\S+%b{2,}+ ?\r?\n|[^-+.\d\s]\S* -?\d+\.\d+%b{24}" % (_VECTOR, _VECTOR),
    ),
}
FORMATS = tuple(REGISTRY)

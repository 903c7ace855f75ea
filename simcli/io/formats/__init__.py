"""The registry of formats. To add one, write its module and give it a line here.

A format's function takes a Source and the ReadOptions, and returns a Table or a Dataset.
"""

from typing import NamedTuple

MAGIC_BYTES = 4096


class Format(NamedTuple):
    function: str  # module.function within this package, imported on use
    suffixes: tuple[str, ...] = ()
    magic: bytes = b""  # a pattern for its first bytes, which outranks the suffix
    member: str = ""  # how a name inside its zip archive ends
    opening: bytes = b""  # a pattern for the start of its text, tried when the suffix says nothing
    sheets: bool = False  # whether it holds several tables, of which --sheet picks one


_VECTOR = rb"(?: -?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"
_NOT_TEXT = rb"(?:[\x00-\x08\x0e-\x19]|[\x00-\x7f][\x80-\xbf])"
_NAME_AND_NUMBER = rb"(?:[^\s\d][^\r\n,;]*[ \t]\d[\d.]*|[^\r\n,;]+\d\.\d+)(?:[eE][-+]?\d+)?[ \t]*[\r\n]"

REGISTRY = {
    "csv": Format("delimited.read", (".csv", ".psv")),
    "tsv": Format("delimited.read", (".tsv", ".tab")),
    "json": Format("json.read", (".json",), opening=rb'\s*(?:\{\s*["}]|\[\s*(?:[-\d"{\[\]]|null))'),
    "jsonl": Format("json.read_lines", (".jsonl", ".ndjson")),
    "xlsx": Format(
        "excel.read", (".xlsx", ".xlsm", ".xls"), rb"\xd0\xcf\x11\xe0", member="workbook.xml", sheets=True
    ),
    "ods": Format("excel.read", (".ods",), member="content.xml", sheets=True),
    "parquet": Format("parquet.read", (".parquet", ".pq"), rb"PAR1\x15"),
    "feather": Format("feather.read", (".feather", ".arrow", ".arrows"), rb"ARROW1\0|FEA1\0|\xff{4}"),
    "npy": Format("arrays.read_npy", (".npy",), rb"\x93NUMPY"),
    "npz": Format("arrays.read_npz", (".npz",), member=".npy", sheets=True),
    "mtx": Format("mtx.read", (".mtx",), rb"(?:\xef\xbb\xbf)?\s*%%?MatrixMarket"),
    "arff": Format("arff.read", (".arff",), opening=rb"(?i)(?:\s|%[^\r\n]*+)*+@relation"),
    "ts": Format(
        "series.read_ts",
        (".ts",),
        opening=rb"(?i)(?:\s|[#%][^\r\n]*+)*+@(?:problemname|timestamps|univariate)",
    ),
    "fps": Format("fps.read", (".fps",), rb"#FPS1", opening=rb"#num_bits="),
    "libsvm": Format(
        "libsvm.read",
        (".libsvm", ".svm", ".svmlight"),
        opening=rb"(?:\s|#[^\r\n]*+|[-+]?\d+[ \t]*[\r\n])*+"
        rb"[-+\d.,]+(?:[ \t]+(?:qid|\d+):[-+\d.eE]+)++[ \t]*(?:[#\r\n]|$)",
    ),
    "vectors": Format(
        "vectors.read",
        (".vec", ".glove", ".w2v"),
        rb"(?s)[1-9]\d{0,17} [1-9]\d{0,17}\n\S* .{0,64}" + _NOT_TEXT,  # the binary form
        opening=rb"\d+ \d+ ?\r?\n(?![\d ]+\r?\n)\S+%b{2,}+ ?\r?\n" % _VECTOR
        + rb"|[^-+.\d\s]\S* -?\d+\.\d+%b{24}" % _VECTOR,
    ),
    "phylip": Format(
        "phylip.read",
        (".phy", ".phylip"),
        opening=rb"\s*+\d++[ \t]*+[\r\n]\s*+(?:[^\s,;]+(?: [^\s,;]+)?[ \t]*+[\r\n]\s*+)?" + _NAME_AND_NUMBER,
    ),
    "baskets": Format("baskets.read", (".basket", ".baskets")),
    "gmt": Format("baskets.read_gmt", (".gmt",)),
    "fasta": Format(
        "sequences.read_fasta",
        (".fasta", ".fa", ".faa", ".fna"),
        opening=rb">[^\r\n]*+[\r\n]+[-A-Za-z*]+[\r\n]",
    ),
    "smiles": Format("sequences.read_smiles", (".smi", ".smiles")),
    "lines": Format("lines.read"),
}
FORMATS = tuple(REGISTRY)

# First bytes of files that people bring and simcli does not read.
UNREADABLE = {
    (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"): "a pickle, which is never loaded",
    (b"\x89HDF\r\n",): "an HDF5 file",
    (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"): "a MATLAB file",
    (b"SQLite format 3\0",): "an SQLite database",
    (b"$FL2@", b"$FL3@"): "an SPSS file",
    (b"<stata_dta>",): "a Stata file",
    (b"RDX2\n", b"RDX3\n", b"X\n\0\0\0"): "a file of R objects",
    (b"\xba\x16O/",): "a fastText model, and its .vec file has the vectors",
    (b"%PDF-",): "a PDF document",
    (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html"): "XML or HTML",
}

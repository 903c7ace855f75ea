"""Matrix Market, PHYLIP and binary word2vec."""

import gzip
import io
import struct

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

BANNER = "%%MatrixMarket matrix coordinate "
COUNTS = BANNER + "integer general\n% three documents\n3 4 5\n1 1 2\n1 3 1\n2 1 4\n2 3 2\n3 4 1e+05\n"


@pytest.mark.parametrize("name", ["counts.mtx", "counts.csv", "counts.mtx.gz"])
def test_matrix_market_counts(read, rows, name):
    dataset = read(gzip.compress(COUNTS.encode()) if name.endswith("gz") else COUNTS, name)
    assert (rows(dataset), dataset.kind) == ([[2, 0, 1, 0], [4, 0, 2, 0], [0, 0, 0, 100_000]], "counts")


@pytest.mark.parametrize("kind", [np.array, sparse.coo_array])
@pytest.mark.parametrize(
    "matrix", [[[1.5, 0, -2], [0, 0, 3]], [[1.0, 2], [2, 5]]], ids=["general", "symmetric"]
)
def test_what_scipy_writes(read, rows, kind, matrix):
    mmwrite(file := io.BytesIO(), kind(matrix))
    assert rows(read(file.getvalue(), "bare")) == matrix


def test_a_repeated_entry_waits_for_a_choice(read, refusal, rows):
    text = BANNER + "real general\n1 2 2\n1 2 3\n1 2 4\n"
    assert "row 1, column 2 more than once" in refusal(text)
    assert [rows(read(text, duplicates=how)) for how in ("sum", "last")] == [
        [[0, 7]],
        [[0, 4]],
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("real general\n2 2 2\n1 1 1\n2 2 1,5\n", "line 4"),
        ("real general\n2 2 3\n1 1 1\n", "Truncated"),
        ("pattern general\n2 2 1\n1 1 7\n", "pattern"),
        ("complex general\n2 2 1\n1 1 7 1\n", "real number"),
        ("real general\n2 999999999 1\n1 1 7\n", "beyond the limit"),
    ],
)
def test_matrix_market_that_scipy_would_misread_is_refused(refusal, text, words):
    assert words in refusal(BANNER + text)


DISTANCES = np.array([[0, 3, 4, 9.06], [3, 0, 5, 6.08], [4, 5, 0, 9.49], [9.06, 6.08, 9.49, 0]])
SHAPES = {
    "square": lambda row: slice(None),
    "lower": lambda row: slice(row),
    "lower with diagonal": lambda row: slice(row + 1),
    "upper": lambda row: slice(row + 1, None),
    "upper with diagonal": lambda row: slice(row, None),
}
STYLES = {
    "padded": (["p", "E. coli", "Site 2", "r"], lambda name, cells: f"{name:10} " + " ".join(cells)),
    "touching": (["Salmonella", "q", "Homo sapie", "r"], lambda name, cells: f"{name:10}" + " ".join(cells)),
    "tabs": (["a long sample 1", "b", "c", "d"], lambda name, cells: "\t".join([name, *cells])),
    "numbered": (["1", "2", "3", "4"], lambda name, cells: " ".join([name, *cells])),
    "sites": ([f"Site {at}" for at in "1234"], lambda name, cells: " ".join([name, *cells])),
    "wrapped": (list("pqrs"), lambda name, cells: f"{name:10} {' '.join(cells[:2])}\n {' '.join(cells[2:])}"),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("style", STYLES)
def test_phylip_in_every_shape_and_style(read, rows, shape, style):
    names, line = STYLES[style]
    cells = [[f"{cell:.4f}" for cell in row[SHAPES[shape](at)]] for at, row in enumerate(DISTANCES)]
    dataset = read("\n".join(["    4", *map(line, names, cells), ""]), "outfile")
    assert (dataset.ids, dataset.columns, dataset.kind) == (names, names, "matrix")
    assert rows(dataset) == DISTANCES.tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2 4\na ACGT\nb ACGA\n", "alignment"),
        ("3\na\nb 1.5\n", "3 rows and holds 2"),
        ("3\na 0 1 2\nb 1 0\nc 2 3 0\n", "3 numbers in each row"),
        ("3\na\nb 1.5 2.5\nc 2.5 3.5\n", "3 numbers in each row"),
        ("3\na\nb 1 2\nc 2 3\n", "3 numbers in each row"),
    ],
)
def test_broken_phylip_is_refused(refusal, text, words):
    assert words in refusal(text, "a.phy")


@pytest.mark.parametrize("ending", [b"", b"\n"], ids=["gensim", "word2vec"])
def test_binary_word2vec(read, refusal, rows, ending):
    spaces_and_line_feeds = struct.unpack("<f", b" \n ?")[0]
    vectors = {"</s>": [0.5, -1, 2], "café": [spaces_and_line_feeds, 0, 0.25]}
    data = b"2 3\n" + b"".join(
        w.encode() + b" " + struct.pack("<3f", *v) + ending for w, v in vectors.items()
    )
    dataset = read(data, "vectors.bin")
    assert (dict(zip(dataset.ids, rows(dataset))), dataset.kind) == (vectors, "embeddings")
    assert "2 words of 3 numbers" in refusal(data[:-3], "vectors.bin")

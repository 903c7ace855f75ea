import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import random
import subprocess
import sys
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from scipy import sparse

from simcli.data.dataset import Bits, Sparse
from simcli.errors import SimcliError
from simcli.io import ReadOptions, limits, load, storage

RATINGS = {"ann": {"Up": 4.0, "Heat": 0.0}, "bob": {"Up": 2.5, "Jaws": 5.0}, "cy": {"Heat": 1.0}}
WIDE = pd.DataFrame(RATINGS).T.rename_axis("user")
LONG = pd.DataFrame(
    [(user, film, rating) for user, films in RATINGS.items() for film, rating in films.items()],
    columns=["user", "film", "rating"],
)


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_xls(frame):
    book = xlwt.Workbook()
    sheet = book.add_sheet("ratings")
    for row, cells in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book.save)


CSV = LONG.to_csv(index=False).encode()
SAME_RATINGS = {
    "nested.json": json.dumps(RATINGS).encode(),
    "nulls.json": WIDE.to_json(orient="index").encode(),
    "wrapped.json": json.dumps({"version": 2, "ratings": RATINGS}).encode(),
    "split.json": WIDE.to_json(orient="split").encode(),
    "records.json": LONG.to_json(orient="records").encode(),
    "long.jsonl": LONG.to_json(orient="records", lines=True).encode(),
    "wide.jsonl": WIDE.reset_index().to_json(orient="records", lines=True).encode(),
    "nested.jsonl": "\n".join(json.dumps({user: films}) for user, films in RATINGS.items()).encode(),
    "long.csv": CSV,
    "wide.csv": WIDE.to_csv().encode(),
    "wide.xlsx": saved(WIDE.to_excel),
    "offset.xlsx": saved(LONG.to_excel, index=False, startrow=2, startcol=1),
    "wide.ods": saved(WIDE.to_excel, engine="odf"),
    "long.xls": as_xls(LONG),
    "wide.parquet": saved(WIDE.to_parquet),
    "long.parquet": saved(LONG.to_parquet),
    "long.csv.gz": gzip.compress(CSV),
    "long.csv.bz2": bz2.compress(CSV),
    "long.csv.xz": lzma.compress(CSV),
    "long.csv.zst": pa.compress(CSV, "zstd", asbytes=True),
    "long.zip": zipped(ratings=CSV),
}

MATRIX = [[1, 0, 2], [0, 0, 3]]
ARFF = "% about\n@RELATION r\n@attribute 'a b' real\n@attribute c numeric\n@attribute d integer\n"
ARFF += "@attribute kind {no, 'y s'}\n@data\n"
SAME_MATRIX = {
    "rows.json": json.dumps(MATRIX).encode(),
    "vectors.json": json.dumps({"p": MATRIX[0], "q": MATRIX[1]}).encode(),
    "embedding.jsonl": b'{"id": "p", "v": [1, 0, 2]}\n{"id": "q", "v": [0, 0, 3]}',
    "embedding.parquet": saved(pd.DataFrame({"id": ["p", "q"], "v": MATRIX}).to_parquet),
    "bytes.npy": saved(np.save, np.array(MATRIX, np.uint8)),
    "fortran.npy": saved(np.save, np.asfortranarray(MATRIX, ">f8")),
    "dense.npz": saved(np.savez_compressed, np.array(MATRIX)),
    "sparse.npz": saved(sparse.save_npz, sparse.csc_array(MATRIX)),
    "rows.libsvm": b"-1 qid:4 3:2 1:1 # why\n\n+1 3:3e0\n",
    "dense.arff": (ARFF + "1,0,2,no\n% a remark\n0, 0, 3, 'y s'\n").encode(),
    "sparse.arff": (ARFF + "{0 1, 2 2}\n{2 3, 3 'y s'}\n").encode(),
    "words.vec": b'2 3\n" 1 0 2 \n, 0 0 3 \n',
}
FPS = b"#FPS1\n#num_bits=10\n0102\tmol 1\textra\n80ff\t007\n"


@pytest.mark.parametrize("name", SAME_RATINGS)
def test_the_same_ratings_in_every_format_with_or_without_a_suffix(read, cells, name):
    assert cells(read(SAME_RATINGS[name], name)) == cells(read(SAME_RATINGS[name], "bare")) == RATINGS


@pytest.mark.parametrize("name", SAME_MATRIX)
def test_the_same_matrix_in_every_format_and_either_way_round(read, rows, name):
    assert rows(read(SAME_MATRIX[name], name)) == rows(read(SAME_MATRIX[name], "bare")) == MATRIX
    assert rows(read(SAME_MATRIX[name], name, transpose=True)) == [
        [1, 0],
        [0, 0],
        [2, 3],
    ]
    if "embedding" not in name:  # whose vectors are one column
        assert rows(read(SAME_MATRIX[name], name, columns=["3"])) == [[2], [3]]


@pytest.mark.parametrize(
    "data",
    [
        RATINGS,
        WIDE,
        LONG,
        LONG[::-1],
        LONG.set_index("user"),
        LONG.to_dict("records"),
        [list(LONG), *LONG.to_numpy().tolist()],
    ],
)
def test_ratings_in_memory(cells, data):
    assert cells(load(data)) == RATINGS


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame, sparse.coo_matrix, sparse.csr_array])
def test_matrices_in_memory(rows, kind):
    dataset = load(kind(MATRIX))
    ids = ["0", "1"] if kind is pd.DataFrame else ["1", "2"]
    assert (rows(dataset), list(dataset.ids), list(dataset.columns)) == (MATRIX, ids, ["1", "2", "3"])
    assert load(dataset) is dataset


def test_a_frame_keeps_its_index_gaps_and_categories(rows, classes):
    frame = pd.DataFrame(
        {"n": pd.array([1, None], "Int64"), "zone": pd.Categorical([7, 8]), "class": ["a", None]}, [10, 20]
    )
    dataset = load(frame)
    assert (dataset.ids, rows(dataset), classes(dataset)) == (
        ["10", "20"],
        [[1, "7"], [None, "8"]],
        ["a", None],
    )


def test_an_array_takes_a_label_only_when_told(rows, classes):
    array = np.array([[0.5, 1], [1.5, 1], [2.5, 2], [3.5, 2]])
    assert load(array, label="wanted").label is None
    dataset = load(array, ReadOptions(label="last"), label="required")
    assert (rows(dataset), classes(dataset)) == ([[0.5], [1.5], [2.5], [3.5]], ["1", "1", "2", "2"])


def test_members_are_ones_and_empty_rows_stay(read, cells):
    dataset = read('{"a": ["x", "y", "x"], "b": [], "c": ["y"]}', "sets.json")
    assert (cells(dataset), dataset.values.gaps) == ({"a": {"x": 1, "y": 1}, "b": {}, "c": {"y": 1}}, True)
    assert cells(read('{"a": [7, 9], "b": [9]}', "sets.json")) == {"a": {"7": 1, "9": 1}, "b": {"9": 1}}


def test_nested_objects_with_text_are_a_wide_table(read, rows, classes):
    dataset = read('{"a": {"x": 1, "class": "p"}, "b": {"x": 2, "class": "q"}}', "data.json")
    assert (dataset.ids, rows(dataset), classes(dataset)) == (["a", "b"], [[1], [2]], ["p", "q"])


def test_sparse_formats_have_true_zeros_and_labels(read, classes):
    for name, labels in {"rows.libsvm": ["-1", "+1"], "sparse.arff": ["no", "y s"]}.items():
        dataset = read(SAME_MATRIX[name], name)
        assert isinstance(dataset.values, Sparse)
        assert (dataset.values.gaps, classes(dataset)) == (False, labels)
    assert list(read("1 0:5 2:1\n", "zero.libsvm").columns) == ["0", "1", "2"]


def test_a_gap_in_sparse_arff_is_not_a_zero(read, rows):
    assert rows(read(ARFF + "{0 ?, 2 2}\n{1 3}\n", "data.arff")) == [[None, 0, 2], [0, 3, 0]]


def test_fingerprints_lose_their_padding(read, rows):
    dataset = read(FPS, "bare")
    bits = [[1, 0, 0, 0, 0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 0, 0, 0, 1, 1, 1]]
    assert isinstance(dataset.values, Bits)
    assert (dataset.ids, dataset.values.words.tolist()) == (["mol 1", "007"], [[0x201], [0x380]])
    assert rows(read(FPS, "bare", transpose=True)) == np.transpose(bits).tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_array_is_mapped(write, dtype):
    path = write(saved(np.save, np.zeros((2, 3), dtype)), "data.npy")
    values = load(path).values
    with path.open("r+b") as file:
        file.seek(-values.itemsize, os.SEEK_END)
        file.write(dtype(7).tobytes())
    assert (values.dtype, values[1, 2]) == (dtype, 7)


def test_a_sheet_is_chosen_when_several_have_data(read, refusal, rows):
    book = openpyxl.Workbook()
    book.active.append(["A cover note"])
    for name, value in (("First", 1), ("Second", 2)):
        sheet = book.create_sheet(name)
        sheet.append(["id", "x"])
        sheet.append([7, value])
    assert "'First', 'Second'). Name one with --sheet" in refusal(saved(book.save), "data.xlsx")
    dataset = read(saved(book.save), "data.xlsx", sheet="second")
    assert (dataset.ids, rows(dataset)) == (["7"], [[2]])


def test_pipes(tmp_path, monkeypatch, cells):
    os.mkfifo(fifo := tmp_path / "fifo")
    threading.Thread(target=fifo.write_bytes, args=[SAME_RATINGS["wide.xlsx"]], daemon=True).start()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME_RATINGS["long.csv.gz"])))
    assert cells(load(fifo)) == cells(load("-")) == RATINGS


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    return saved(book.save)


REFUSED = {
    "pickle.bin": (pickle.dumps(MATRIX), "pickle"),
    "objects.npy": (saved(np.save, np.array([{}])), "pickled"),
    "short.npy": (SAME_MATRIX["bytes.npy"][:-1], "too short"),
    "cube.npy": (saved(np.save, np.zeros((2, 2, 2))), "3-dimensional"),
    "infinite.npy": (saved(np.save, np.array([[1, np.inf]])), "row 1, column 2"),
    "two.npz": (saved(np.savez, x=[1], y=[2]), "(x, y). Name one with --sheet"),
    "vast.npz": (saved(sparse.save_npz, sparse.coo_array((10**12, 3))), "beyond the limit"),
    "two.zip": (zipped(a="1", b="2"), "archive of 2 files"),
    "cut.gz": (SAME_RATINGS["long.csv.gz"][:-9], "gzip"),
    "far.xlsx": (far_cell(), "would fit"),
    "deep.json": ("[" * 100_000, "nested more deeply"),
    "deeper.json": ("[" + '{"a":' * 40 + "1" + "}" * 40 + "]", "nested more deeply"),
    "comma.json": ('{"a": {"x": 1},\n "b" {}}', "line 2, column 6"),
    "word.json": ('{"a": {"x": 1}, "b": {"x": "good"}, "c": {}}', "row 'b', column 'x': 'good'"),
    "uneven.json": ('{"a": [1.5, 2], "b": [3]}', "row 'b' has 1"),
    "word.jsonl": ('{"x": 1}\n\n{"x": 2}\n{"x": "no"}', "line 4, column 'x'"),
    "cell.csv": ("x,y\n1," + "a" * 1_000_001, "1,000,000 characters"),
    "index.libsvm": ("1 1:1\n1 99999999999:1\n", "line 2: an index"),
    "twice.libsvm": ("1 1:1 1:2\n", "index 1 is given twice"),
    "word.libsvm": ("1 1:1\n1 2:x\n", "line 2"),
    "word.arff": (ARFF + "1,2,3,no\n1,x,3,no\n", "line 9, column 'c'"),
    "short.fps": (FPS + b"01\tc\n", "line 5"),
    "bits.fps": (FPS.replace(b"=10", b"=999"), "#num_bits=999"),
    "short.vec": ("a 1 2\nb 3\n", "line 2"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(refusal, name):
    content, words = REFUSED[name]
    message = refusal(content, name)
    assert words in message


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SimcliError, match=r"absent\.csv: No such file"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(a=data)])
def test_unpacking_has_a_limit(refusal, monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_FLOOR", 1 << 20)
    assert "unpacks to more than" in refusal(pack(b"0,0\n" * 2_000_000), "bare")


def test_a_table_too_large_for_memory_is_refused_before_it_is_parsed(refusal, monkeypatch):
    monkeypatch.setattr(limits, "memory_size", lambda: 32 << 20)
    assert "holds 32 MiB.\nAt most 349,525 such rows would fit" in refusal(b"1,2,3,4\n" * 1_100_000)


@pytest.mark.parametrize("size", [50, 1 << 30])
def test_cells_sort_like_pythons_tuples(size):
    rows, columns = np.random.default_rng(0).integers(0, 50, (2, 70_000))
    order, starts, ordered = storage.sort_cells(rows, columns, (50, size << 20))
    expected = sorted(zip(rows.tolist(), columns.tolist(), range(70_000)))
    assert list(zip(np.repeat(np.arange(50), np.diff(starts)), ordered, order)) == expected


SAMPLES = SAME_RATINGS | SAME_MATRIX | {"bits.fps": FPS}


@pytest.mark.parametrize("name", SAMPLES)
def test_mangled_bytes_give_a_dataset_or_a_message(read, either_parser, name):
    pick = random.Random(name)
    for _ in range(40):
        data = bytearray(SAMPLES[name])
        for _ in range(pick.randint(1, 3)):
            at = pick.randrange(len(data))
            data[at : at + pick.choice([0, 1, 1, 5])] = pick.choice(
                [pick.randbytes(1), b"", *b', " : { 9 \n'.split(b" ")]
            )
        try:
            dataset = read(bytes(data), name)
        except SimcliError as error:
            assert str(error).count("\n") <= 1
        else:
            assert dataset.values.shape == (len(dataset.ids), len(dataset.columns))


@pytest.mark.parametrize(
    ("content", "unwanted"),
    [
        (CSV, "pandas pyarrow scipy numba"),
        (SAME_RATINGS["nested.json"], "pandas pyarrow scipy numba"),
        (b"id,x,y\n" + b"a,1.5,NA\n" * 300_000, "pandas scipy numba"),
        (SAME_RATINGS["wide.parquet"], "pandas scipy numba"),
    ],
    ids=["csv", "json", "large csv", "parquet"],
)
def test_slow_imports_are_avoided(write, content, unwanted):
    script = "import sys, simcli.io as r; assert 'numpy' not in sys.modules; "
    script += "r.load(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, write(content, "bare")], text=True)
    assert not set(loaded.split()) & set(unwanted.split())

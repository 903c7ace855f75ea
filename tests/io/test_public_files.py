"""Real files, read with no option. The expected figures are those published with each."""

import json

import numpy as np
import pytest

from simcli.io import ReadOptions, load, load_names, load_pair
from simcli.io.formats import delimited
from simcli.io.source import Source


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("tables/wine.data", (178, 13), 3),
        ("tables/wine-semicolon.csv", (178, 13), 3),
        ("tables/winequality-red.csv", (1599, 11), 6),
        ("tables/iris.csv", (150, 4), 3),
        ("tables/penguins.csv", (344, 7), 3),
        ("tables/wdbc.data", (569, 30), 2),
        ("tables/breast-cancer-wisconsin.data", (699, 9), 2),
        ("tables/ionosphere.csv", (351, 34), 2),
        ("tables/optdigits.tra", (3823, 64), 10),
        ("tables/letter-recognition.data", (20000, 16), 26),
        ("other-formats/iris.arff", (150, 4), 3),
        ("other-formats/labor.arff", (57, 16), 2),
        ("other-formats/vote.arff", (435, 16), 2),
        ("other-formats/heart_scale", (270, 13), 2),
    ],
)
def test_labelled_tables(public, either_parser, name, shape, classes):
    dataset = load(public / name, label="required")
    assert (dataset.values.shape, len(dataset.label.classes)) == (shape, classes)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("tables/wine.data", (178, 13)),
        ("ratings/movielens-small/ratings.csv", (610, 9724)),
        ("ratings/movietweetings/ratings.dat", (16554, 10506)),
        ("other-formats/test_glove.txt", (76, 50)),
    ],
)
def test_files_that_need_no_label(public, name, shape):
    assert load(public / name).values.shape == shape


@pytest.mark.parametrize("name", ["iris.txt", "pdist-double-inp.txt", "pdist-boolean-inp.txt"])
def test_numbers_set_apart_by_spaces(public, either_parser, name):
    path = public / "scipy-reference" / name
    assert np.array_equal(load(path).values, np.loadtxt(path))


def test_optdigits_gives_its_published_accuracy(public):
    train, test = load_pair(
        public / "tables/optdigits.tra", public / "tables/optdigits.tes", label="required"
    )
    nearest = ((train.values**2).sum(axis=1) - 2 * test.values @ train.values.T).argmin(axis=1)
    assert (train.label.codes[nearest] == test.label.codes).sum() == 1761


def test_fingerprints_give_chemfps_hits(public):
    folder = public / "fingerprints"
    targets, queries = (
        d.values.words for d in load_pair(folder / "chebi_rdmaccs.fps", folder / "chebi_queries.fps.gz")
    )
    both, either = (
        np.bitwise_count(join(queries[:10, None], targets)).sum(axis=2)
        for join in (np.bitwise_and, np.bitwise_or)
    )
    assert (10 * both >= 7 * either).sum(axis=1).tolist() == [4, 179, 40, 32, 1, 3, 28, 11, 46, 7]


def test_film_titles(public):
    names = load_names(public / "ratings/movielens-small/movies.csv")
    assert (names.key_title, names.names["1"], len(names.names)) == ("movieId", "Toy Story (1995)", 9742)


def test_csv_spectrum(public, either_parser):
    paths = sorted((public / "csv-spectrum/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        table = delimited.read(Source(str(path), None), ReadOptions())
        records = [{column.name: column.cell(row) for column in table.columns} for row in range(len(table))]
        assert records == json.loads((public / f"csv-spectrum/json/{path.stem}.json").read_bytes()), path.name

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from simcli.analyses.ratings import compare_ratings, recommend
from simcli.data.dataset import Dataset, Sparse, starts_of
from simcli.errors import ignore
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import resolve
from simcli.parallel.workers import Workers

ROOT = Path(__file__).parents[2]


class Kit:
    """The two calls with every option defaulted, on arrays with NaN for a gap."""

    root = ROOT

    @staticmethod
    def dataset(table, source="ratings"):
        if isinstance(table, Dataset):
            return table
        table = np.array(table, float) if isinstance(table, list) else table
        raters, items = table.shape
        return Dataset(
            [f"u{u}" for u in range(raters)], [f"i{i}" for i in range(items)], table, source=source
        )

    @staticmethod
    def random(seed, raters=14, items=11, density=0.6, noise=0.7):
        """Whole stars from two hidden tastes, so that there is something to learn and much to tie."""
        random = np.random.default_rng(seed)
        taste = random.normal(size=(raters, 2)) @ random.normal(size=(2, items))
        stars = np.clip(np.rint(3 + taste + noise * random.normal(size=taste.shape)), 0, 5)
        return np.where(random.random(taste.shape) < density, stars, np.nan)

    @staticmethod
    def from_triples(triples):
        raters, items = {}, {}
        cells = sorted(
            (raters.setdefault(rater, len(raters)), items.setdefault(item, len(items)), float(rating))
            for rater, item, rating in triples
        )
        rows, columns, ratings = map(np.array, zip(*cells))
        table = Sparse(starts_of(np.bincount(rows)), columns.astype(np.int32), ratings, len(items), gaps=True)
        return Dataset(list(raters), list(items), table)

    def recommend(self, table, metric=None, **options):
        """Rows of (rater, rank, item, score, support)."""
        unset = dict.fromkeys(["raters", "based", "predictor", "k", "min_support"])
        usual = {
            "n": 10,
            "preprocessing": Preprocessing(),
            "implicit": False,
            "workers": Workers(),
            "note": ignore,
        }
        bands = recommend(
            self.dataset(table), metric=metric and resolve(metric)[0], **unset | usual | options
        )
        return [row for lists in bands for row in zip(*(field.tolist() for field in lists[1:]))]

    def compare(self, table, metrics=None, test=None, **options):
        unset = dict.fromkeys(["based", "predictors", "ks", "measure", "test_size", "cv"])
        usual = {
            "preprocessing": Preprocessing(),
            "implicit": False,
            "seed": 0,
            "workers": Workers(),
            "note": ignore,
        }
        return compare_ratings(
            self.dataset(table),
            test=None if test is None else self.dataset(test, "test"),
            metrics=metrics and resolve(metrics),
            **unset | usual | options,
        )


@pytest.fixture(scope="session")
def kit():
    return Kit()


@pytest.fixture(scope="session")
def critics():
    films = json.loads((ROOT / "data/ratings.json").read_text())
    return Kit.from_triples((critic, film, stars) for film in films for critic, stars in films[film].items())


@pytest.fixture(scope="session")
def movielens():
    path = ROOT.parent / "shared/data/ratings/movielens-small/ratings.csv"
    if not path.exists():
        pytest.skip(f"MovieLens is not at {path}")
    with path.open() as lines:
        return Kit.from_triples(row[:3] for row in list(csv.reader(lines))[1:])

import json

import numpy as np
import pytest

import simcli
from simcli.analyses.ratings.recommend import Entries
from simcli.api import compare, ratings
from simcli.data.dataset import Dataset, Sparse, starts_of
from tests.support import ROOT, public


class Kit:
    """The two calls with every option defaulted, on arrays with NaN for a gap."""

    root = ROOT

    @staticmethod
    def dataset(table, source="ratings", kind="ratings"):
        if isinstance(table, Dataset):
            return table
        table = np.array(table, float) if isinstance(table, list) else table
        raters, items = table.shape
        ids, columns = [f"u{u}" for u in range(raters)], [f"i{i}" for i in range(items)]
        return Dataset(ids, columns, table, source=source, kind=kind)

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
        rows, columns, stars = map(np.array, zip(*cells))
        table = Sparse(starts_of(np.bincount(rows)), columns.astype(np.int32), stars, len(items), gaps=True)
        return Dataset(list(raters), list(items), table, kind="ratings")

    def recommend(self, table, metric=None, **options):
        """A row for each listed item: (rater, rank, item, score, support, predicted, because, is_popular)."""
        result = ratings.recommend(self.dataset(table), metric, **options)
        rows = (row for entries in result.entries for row in zip(*(field.tolist() for field in entries)))
        return [Entries(*row[:5], row[5] if result.has_ratings else None, *row[6:]) for row in rows]

    def compare(self, table, metric=None, test=None, **options):
        test = None if test is None else self.dataset(test, "test")
        return compare.compare(self.dataset(table), metric, test=test, **options)


@pytest.fixture(scope="session")
def kit():
    return Kit()


@pytest.fixture(scope="session")
def critics():
    films = json.loads((ROOT / "data/ratings.json").read_text())
    return Kit.from_triples((critic, film, stars) for film in films for critic, stars in films[film].items())


@pytest.fixture(scope="session")
def movielens():
    return simcli.load(public("ratings/movielens-small/ratings.csv"))

"""Which ratings are learnt from, and which are held out to be predicted."""

from dataclasses import dataclass, replace

import numpy as np

from simcli.analyses.ratings.expectations import Training
from simcli.analyses.ratings.table import column_counts, only, table_of
from simcli.data.dataset import Array, Dataset, Sparse, starts_of
from simcli.errors import Note, SimcliError, plural
from simcli.evaluate import splits

_SHARE = 0.2
_FOLDS = 5
_FOLDS_BELOW = 20_000  # ratings; with more, one split is steady enough
_WORK = 10**9  # steps that one set of similarities may take by default
_FEWEST_RATINGS = 2000
_FEWEST_RATERS, _MOST_RATERS = 200, 1000


@dataclass(frozen=True)
class Holdout:
    ratings: Dataset
    split: splits.Split  # of the ratings, in the order in which they are stored

    def fold(self, fold: int) -> tuple[Training, Sparse]:
        """What is learnt from, and the held-out ratings that are scored."""
        table = table_of(self.ratings)
        held, scored = (_mask(table, places) for places in (self.split.tests[fold], self.split.scored(fold)))
        return Training(replace(self.ratings, values=only(table, ~held))), only(table, scored)


def drawn(ratings: Dataset, size: float | None, cv: int | None, seed: int, ranking: bool) -> Holdout:
    """`size` is a share, or from 1 up a count. Unless it or `cv` is given, a large file is sampled."""
    table = table_of(ratings)
    total, unasked = len(table.cells), size is None and cv is None
    population = splits.Population(ratings.source, np.arange(total), "rating")
    if unasked and total < _FOLDS_BELOW:
        cv = max(2, min(_FOLDS, total))
    if cv:
        split = splits.folds(population, cv, 1, seed)
    else:
        split = splits.holdout(population, _SHARE if size is None else size, False, seed)
    return Holdout(ratings, _sampled(table, split, seed, ranking) if unasked else split)


def _sampled(table: Sparse, split: splits.Split, seed: int, ranking: bool) -> splits.Split:
    random, tested = np.random.RandomState(seed), _mask(table, np.hstack(split.tests))
    turn = random.permutation(len(tested)).argsort()  # the order in which the split drew them
    scored = _some_raters(table, tested, random) if ranking else _some_ratings(table, tested, turn)
    if scored.sum() == tested.sum():
        return split
    sample = (
        f", scored on a sample of {scored.sum():,} by {plural(len(np.unique(table.rows[scored])), 'rater')}"
    )
    return replace(split, sampled=scored, description=split.description.replace(" (seed", f"{sample} (seed"))


def _mask(table: Sparse, places: Array) -> Array:
    return np.bincount(places, minlength=len(table.cells)) > 0


def given(ratings: Dataset, test: Dataset, note: Note) -> Holdout:
    """Raters are matched by id. A stranger joins with no ratings to learn from."""
    known, held = table_of(ratings), table_of(test)
    ids = list(ratings.ids)
    place = {name: at for at, name in enumerate(ids)}
    if len(place) < len(ids):
        raise SimcliError(f"{ratings.source} has raters that share an id, so --test cannot match them.")
    strangers = [name for name in dict.fromkeys(test.ids) if name not in place]
    if len(strangers) == len(set(test.ids)):
        raise SimcliError(f"{test.source} has no rater of {ratings.source}. Both must use the same ids.")
    if strangers:
        note(f"{test.source}: no ratings to learn from for {plural(len(strangers), 'rater')}.")
    place |= {name: at for at, name in enumerate(strangers, len(ids))}

    raters = np.hstack([known.rows, np.array([place[name] for name in test.ids])[held.rows]])
    items = np.hstack([known.columns, held.columns])
    _, first = np.unique(raters * known.width + items, return_index=True)
    tested = first >= len(known.cells)
    if not tested.any():
        raise SimcliError(
            f"Every rating of {test.source} is also in {ratings.source}. Test on other ratings."
        )
    if repeated := len(raters) - len(first):
        note(
            f"{test.source}: left out {plural(repeated, 'rating')} of items that the rater has rated already."
        )
    starts = starts_of(np.bincount(raters[first], minlength=len(place)))
    both = Sparse(starts, items[first], np.hstack([known.cells, held.cells])[first], known.width, gaps=True)
    description = f"the {plural(int(tested.sum()), 'rating')} of {test.source}"
    split = splits.Split(description, [np.flatnonzero(tested)], np.arange(len(tested)))
    return Holdout(replace(ratings, ids=ids + strangers, values=both), split)


def _some_ratings(table: Sparse, tested: Array, turn: Array) -> Array:
    """A rater's similarities cost the ratings of all their items, and an item's those of all its raters."""
    raters, items = table.rows, table.columns
    of_rater = np.bincount(raters, column_counts(table)[items])
    of_item = np.bincount(items, np.diff(table.starts)[raters])
    count = int(tested.sum())
    while True:
        scored = turn < count
        work = of_rater[np.unique(raters[scored])].sum() + of_item[np.unique(items[scored])].sum()
        if work <= _WORK or count <= _FEWEST_RATINGS:
            return scored
        count = max(count // 2, _FEWEST_RATINGS)


def _some_raters(table: Sparse, tested: Array, random: np.random.RandomState) -> Array:
    """A rater's list costs a look at each of their ratings for every item."""
    raters = random.permutation(np.unique(table.rows[tested]))
    affordable = np.searchsorted(np.cumsum(np.diff(table.starts)[raters] * table.width), _WORK)
    return np.asarray(
        tested & np.isin(table.rows, raters[: np.clip(affordable, _FEWEST_RATERS, _MOST_RATERS)])
    )

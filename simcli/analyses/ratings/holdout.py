"""Which ratings are learned from, and which are held out to be predicted."""

from dataclasses import dataclass, replace

import numpy as np

from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array, Sparse, starts_of
from simcli.data.storage import only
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
    ratings: Training  # all of them
    split: splits.Split  # of the ratings, in the order in which they are stored
    relevant: float = -np.inf  # a held-out rating below this is not scored

    def fold(self, fold: int) -> tuple[Training, Sparse]:
        """What is learned from, and the held-out ratings that are scored."""
        ratings, table = self.ratings, replace(self.ratings.table, times=None)
        known = only(table, ~self._mask(self.split.tests[fold]))
        return Training(ratings.data, known, ratings.feedback), only(table, self._mask(self.scored(fold)))

    def scored(self, fold: int) -> Array:
        places = self.split.scored(fold)
        return np.asarray(places[self.ratings.table.cells[places] >= self.relevant])

    def sampled(self, seed: int, whole_raters: bool) -> Holdout:
        """Scoring only as much as a large file can afford."""
        tested = self._mask(np.hstack([self.scored(fold) for fold in range(len(self.split.tests))]))
        choose = _some_raters if whole_raters else _some_ratings
        scored = choose(self.ratings, tested, np.random.RandomState(seed))
        if scored.sum() == tested.sum():
            return self
        raters = plural(len(np.unique(self.ratings.table.rows[scored])), "rater")
        held, seeded, rest = self.split.description.partition(" (seed")
        description = f"{held}, scored on a sample of {scored.sum():,} by {raters}{seeded}{rest}"
        return replace(self, split=replace(self.split, sampled=scored, description=description))

    def _mask(self, places: Array) -> Array:
        mask = np.zeros(len(self.ratings.table.cells), bool)
        mask[places] = True
        return mask


def drawn(ratings: Training, how: str | None, size: float | None, cv: int | None, seed: int) -> Holdout:
    """`how` is `random` or `time`. `size` is a share, or from 1 up a count."""
    table, source = ratings.table, ratings.data.source
    total, times = len(table.cells), table.times
    population = splits.Population(source, np.arange(total), "rating")
    has_times = times is not None and np.fmin.reduce(times) < np.fmax.reduce(times)
    if how == "time" and cv:
        raise SimcliError("--cv draws random folds, and --split time holds out the latest. Choose one.")
    if how == "time" and not has_times:
        raise SimcliError(
            f"--split time: {source} does not say when each rating was given. Use --split random."
        )
    if times is not None and has_times and how != "random" and not cv:
        share = _SHARE if size is None else size / total if size >= 1 else size
        population.require(share < 1, f"holding out {size}")
        split = splits.latest(population, times, table.rows, share)
        description = (
            f"each rater's latest {share:.0%} held out, {len(split.tests[0]):,} of {total:,} ratings"
        )
        return Holdout(ratings, replace(split, description=description))
    if size is None and cv is None and total < _FOLDS_BELOW:
        cv = max(2, min(_FOLDS, total))
    if cv:
        return Holdout(ratings, splits.folds(population, cv, 1, seed))
    return Holdout(ratings, splits.holdout(population, _SHARE if size is None else size, False, seed))


def given(ratings: Training, test: Training, note: Note) -> Holdout:
    """Raters are matched by id. A stranger joins with no ratings to learn from."""
    known, held = ratings.table, test.table
    ids, source, other = list(ratings.data.ids), ratings.data.source, test.data.source
    place = {name: at for at, name in enumerate(ids)}
    if len(place) < len(ids):
        raise SimcliError(f"{source} has raters that share an id, so --test cannot match them.")
    strangers = [name for name in dict.fromkeys(test.data.ids) if name not in place]
    if len(strangers) == len(set(test.data.ids)):
        raise SimcliError(f"{other} has no rater of {source}. Both must use the same ids.")
    if strangers:
        note(f"{other}: no ratings to learn from for {plural(len(strangers), 'rater')}.")
    place |= {name: at for at, name in enumerate(strangers, len(ids))}

    raters = np.hstack([known.rows, np.array([place[name] for name in test.data.ids])[held.rows]])
    items = np.hstack([known.columns, held.columns])
    _, first = np.unique(raters * known.width + items, return_index=True)
    tested = first >= len(known.cells)
    if not tested.any():
        raise SimcliError(f"Every rating of {other} is also in {source}. Test on other ratings.")
    if repeated := len(raters) - len(first):
        note(f"{other}: left out {plural(repeated, 'rating')} of items that the rater has rated already.")
    starts = starts_of(np.bincount(raters[first], minlength=len(place)))
    both = Sparse(
        starts,
        items[first].astype(np.int32),
        np.hstack([known.cells, held.cells])[first],
        known.width,
        gaps=True,
    )
    description = f"the {plural(int(tested.sum()), 'rating')} of {other}"
    split = splits.Split(description, [np.flatnonzero(tested)], np.arange(len(tested)))
    return Holdout(Training(replace(ratings.data, ids=ids + strangers), both, ratings.feedback), split)


def _some_ratings(ratings: Training, tested: Array, random: np.random.RandomState) -> Array:
    """A rater's similarities cost the ratings of all their items, and an item's those of all its raters."""
    table, turn = ratings.table, random.permutation(len(tested)).argsort()
    raters, items = table.rows, table.columns
    of_rater = np.bincount(raters, ratings.rater_counts[items])
    of_item = np.bincount(items, np.diff(table.starts)[raters])
    scored = np.flatnonzero(tested)
    scored = scored[turn[scored].argsort()]
    while len(scored) > _FEWEST_RATINGS:
        if of_rater[np.unique(raters[scored])].sum() + of_item[np.unique(items[scored])].sum() <= _WORK:
            break
        scored = scored[: max(len(scored) // 2, _FEWEST_RATINGS)]
    return np.bincount(scored, minlength=len(tested)) > 0


def _some_raters(ratings: Training, tested: Array, random: np.random.RandomState) -> Array:
    """A rater's list costs a look at each of their ratings for every item."""
    table = ratings.table
    raters = random.permutation(np.unique(table.rows[tested]))
    affordable = np.searchsorted(np.cumsum(np.diff(table.starts)[raters] * table.width), _WORK)
    count = np.clip(affordable, _FEWEST_RATERS, _MOST_RATERS)
    return np.asarray(tested & np.isin(table.rows, raters[:count]))

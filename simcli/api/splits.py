"""Which rows are tested, and whether their labels make a test worth running."""

from dataclasses import dataclass

import numpy as np

from simcli.api.request import at_least
from simcli.data.dataset import Dataset
from simcli.errors import Note, SimcliError, plural, suggest
from simcli.evaluate import splits

_MOST_CLASSES = 5000  # a confusion matrix grows with their square


@dataclass(frozen=True)
class SplitOptions:
    """How the user asked for rows to be held out."""

    test_size: float | None
    stratify: bool
    cv: int | None
    loo: bool
    other_file: bool
    grouped: bool
    seed: int
    repeats: int | None = None

    def __post_init__(self) -> None:
        given = {
            "--test-size": self.test_size,
            "--cv": self.cv,
            "--loo": self.loo,
            "a second file": self.other_file,
        }
        if len(asked := [name for name, value in given.items() if value]) > 1:
            raise SimcliError(
                f"{' and '.join(asked)} are different ways to choose the test rows. Choose one."
            )
        clashes = {
            ("--repeats", "".join(asked)): self.repeats and asked not in ([], ["--cv"]),
            ("--stratify", "".join(asked)): self.stratify and (self.loo or self.other_file),
            ("--stratify", "--group"): self.stratify and self.grouped,
        }
        for (option, other), clash in clashes.items():
            if clash:
                raise SimcliError(f"{option} does not go with {other}. Leave out {option}.")
        size = self.test_size
        if size is not None and not (0 < size < 1 or (size > 1 and size % 1 == 0)):
            raise SimcliError(
                "--test-size takes a share between 0 and 1, such as 0.3, or a number of rows from 2 up."
            )
        if not 0 <= self.seed < 2**32:
            raise SimcliError(f"--seed must be from 0 to {2**32 - 1}.")
        at_least(2, "--cv", self.cv)
        at_least(1, "--repeats", self.repeats)

    def split(
        self, data: Dataset, others: Dataset | None, default_size: float | None = None
    ) -> splits.Split | None:
        """None if the user left it open and there is no default."""
        if others:
            return splits.other_file(others)
        population = splits.Population.of_rows(data)
        if self.loo:
            return splits.leave_one_out(population)
        if self.cv:
            return splits.folds(population, self.cv, self.repeats or 1, self.seed)
        size = self.test_size or default_size
        return splits.holdout(population, size, self.stratify, self.seed) if size else None


def labelled_rows(data: Dataset, note: Note) -> Dataset:
    assert data.label
    kept = np.flatnonzero(data.label.codes >= 0)
    if len(kept) == len(data.ids):
        return data
    if not len(kept):
        raise SimcliError(f"{data.source}: {data.label.name} is empty. Name the classes with --label.")
    note(f"{data.source}: left out {plural(len(data.ids) - len(kept), 'row')} with no {data.label.name}.")
    return data.take(kept)


def gradable(data: Dataset, others: Dataset | None, note: Note) -> tuple[Dataset, Dataset | None]:
    """The rows with labels, if predicting those can tell anything."""
    data = labelled_rows(data, note)
    assert data.label
    sizes, fix = (
        np.bincount(data.label.codes, minlength=len(data.label.classes)),
        "Name the classes with --label.",
    )
    classes, rows = np.count_nonzero(sizes), len(data.ids)
    if classes < 2:
        raise SimcliError(f"{data.source}: every row has the same {data.label.name}. {fix}")
    if classes > _MOST_CLASSES or (others is None and rows >= 20 and (sizes == 1).sum() > rows / 2):
        raise SimcliError(
            f"{data.source}: {data.label.name} has {classes:,} different values in {rows:,} rows: too"
            f" many for classes, as in a measurement or an id.\n{fix}"
        )
    spellings: dict[str, str] = {}
    for name in np.array(data.label.classes, object)[sizes > 0]:
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            note(f"{data.source}: {first!r} and {name!r} count as two classes. Should they be one?")
            break
    if others is None:
        return data, None
    if not (others.label and (others.label.codes >= 0).any()):
        raise SimcliError(
            f"{others.source} has no labels to grade against. To label its rows, use --predict."
        )
    others = labelled_rows(others, note)
    assert others.label
    if (unknown := sizes[others.label.codes] == 0).any():
        name = data.label.classes[others.label.codes[unknown.argmax()]]
        close = suggest(name, [known for known, size in zip(data.label.classes, sizes) if size])
        lacking = (
            f"{others.source} has {plural(int(unknown.sum()), 'row')} of classes that {data.source} lacks"
        )
        if unknown.all():
            raise SimcliError(
                f"{lacking}, such as {name!r}, and no others.{close or ' Name them alike in both.'}"
            )
        note(f"{lacking}, such as {name!r}. They count as wrong.{close}")
    return data, others


def note_novelties(data: Dataset, others: Dataset | None, note: Note) -> None:
    """What the second file has that would otherwise pass unseen."""
    if others is None:
        return
    for column, levels in data.categories.items():
        known, asked = (np.asarray(side.values)[:, column] for side in (data, others))
        if (new := ~np.isin(asked, known) & ~np.isnan(asked)).any():
            note(
                f"{others.source}: {data.columns[column]} is a category that {data.source} lacks in"
                f" {plural(int(new.sum()), 'row')}, such as {levels[int(asked[new][0])]!r}."
            )
    if data.groups:
        note("--group only leaves its column out here: the second file gives the test rows.")

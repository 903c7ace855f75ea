"""The options that choose the test rows."""

from dataclasses import dataclass
from typing import Self

from simcli.api.request import Request, Source
from simcli.api.values import at_least, checked_seed
from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.evaluate import splits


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

    @classmethod
    def of(
        cls, request: Request, test_size: float | None, stratify: bool, cv: int | None, loo: bool, seed: int,
        *files: Source, repeats: int | None = None,
    ) -> Self:  # fmt: skip
        """`files` are those of --test and --predict."""
        other_file = any(file is not None for file in files)
        return cls(test_size, stratify, cv, loo, other_file, bool(request.reading.group), seed, repeats)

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
        checked_seed(self.seed)
        at_least(2, "--cv", self.cv)
        at_least(1, "--repeats", self.repeats)

    @property
    def is_given(self) -> bool:
        return any(value for name, value in vars(self).items() if name != "seed")

    def split(
        self, population: splits.Population, others: Dataset | None, default_size: float | None = None
    ) -> splits.Split | None:
        """None if the user left it open and there is no default."""
        if others:
            return splits.other_file(others)
        if self.loo:
            return splits.leave_one_out(population)
        if self.cv:
            return splits.folds(population, self.cv, self.repeats or 1, self.seed)
        size = self.test_size or default_size
        return splits.holdout(population, size, self.stratify, self.seed) if size else None

"""Finding one list's names in another."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from simcli.io.column_names import fold


class Lookup:
    """Finds names in a list: as written, or else by `key`."""

    def __init__(self, names: Sequence[str], key: Callable[[str], Hashable]) -> None:
        self.names, self.key = names, key
        self.exact = {name: at for at, name in enumerate(names)}

    @cached_property
    def by_key(self) -> dict[Hashable, int]:
        return {self.key(name): at for at, name in enumerate(self.names)}

    def extend(self, others: Sequence[str]) -> tuple[Sequence[str], list[int]]:
        """The names and then what is new in `others`, and where each of `others` stands in that."""
        unused = {self.exact[name] for name in others if name in self.exact}
        taken, positions = set(unused), []
        new: list[str] = []
        for name in others:
            if (at := self.exact.get(name)) in unused:
                unused.remove(at)
            elif (at := self.by_key.get(self.key(name))) is None or at in taken:
                at = len(self.names) + len(new)
                new.append(name)
            taken.add(at)
            positions.append(at)
        return [*self.names, *new] if new else self.names, positions


def match_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Where each wanted name stands among `names`, in any letter case. Repeated names pair off in order."""
    if len(set(wanted)) == len(wanted) and set(wanted) <= set(names):  # `a` and `A` may both be there
        exact = {name: at for at, name in reversed(list(enumerate(names)))}
        return [exact[name] for name in wanted]
    position = {key: at for at, key in enumerate(_with_counts(names))}
    return [position.get(key) for key in _with_counts(wanted)]


def _with_counts(names: Sequence[str]) -> list[tuple[str, int]]:
    seen: Counter[str] = Counter()
    keys = []
    for name in map(fold, names):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys

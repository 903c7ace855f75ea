"""Sharing a screen's width among columns. Text wraps, and a number is never cut."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

GAP = 2  # between columns
_LEAST_TEXT = 4


class Need(NamedTuple):
    least: int  # the width at which no word is broken
    most: int  # the width at which nothing wraps
    is_number: bool


def span(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def fitted(needs: Sequence[Need], keys: int, room: int) -> Iterator[dict[int, int]]:
    """Each column's width, by its place. Those left over form more tables, which repeat the `keys`."""
    places = list(range(keys))
    for at in range(keys, len(needs)):
        if len(places) > keys and span([needs[place].least for place in (*places, at)]) > room:
            yield _narrowed({place: needs[place] for place in places}, room)
            del places[keys:]
        places.append(at)
    yield _narrowed({place: needs[place] for place in places}, room)


def _narrowed(needs: dict[int, Need], room: int) -> dict[int, int]:
    """The titles over numbers wrap first, then the widest text, and only then are words broken."""
    widths = {at: need.most for at, need in needs.items()}
    while span(list(widths.values())) > room:
        loose = [at for at, need in needs.items() if widths[at] > need.least]
        loose = loose or [at for at, need in needs.items() if not need.is_number and widths[at] > _LEAST_TEXT]
        if not loose:
            break
        widths[max(loose, key=lambda at: (needs[at].is_number, widths[at]))] -= 1
    return widths

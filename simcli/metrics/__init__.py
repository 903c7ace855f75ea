"""The catalogue. Help, completion, the docs' table and the property tests all read it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from inspect import signature

from simcli.errors import SimcliError, suggest
from simcli.metrics import custom
from simcli.metrics.metric import Metric
from simcli.scoring.sums.formula import Largest

__all__ = ["CATALOGUE", "FAMILIES", "Largest", "Metric", "family_of", "parameters_of", "resolve"]

type Entry = Metric | Callable[..., Metric]  # a metric with parameters is a function of them

# Each family's title, and its module here, which lists its `ENTRIES`. A look-up imports them in this order
# until it finds the name, so the quickest to import come first.
FAMILIES = {
    "Similarities": "similarities",
    "Similarities of sets": "sets",
    "Distances": "distances",
    "Distances fitted to the data": "covariance",
    "Distances between distributions": "distributions",
    "Any table": "mixed",
    "Precomputed matrices": "precomputed",
    "Strings": "strings",
    "Distances between series": "series",
    "Learned from a label": "learned",
    "Learned from ratings": "ease",
}


@cache
def _members(family: str) -> list[tuple[Entry, Metric]]:
    """Each entry, and its metric with the default parameters."""
    entries = import_module(f"{__name__}.{FAMILIES[family]}").ENTRIES
    return [(entry, entry() if callable(entry) else entry) for entry in entries]


def _find(name: str) -> tuple[str, Entry, Metric] | None:
    """By its name or an alias, with its family."""
    members = ((family, *member) for family in FAMILIES for member in _members(family))
    return next((each for each in members if name in (each[2].name, *each[2].description.aliases)), None)


class _Catalogue(Mapping[str, Metric]):
    def __getitem__(self, name: str) -> Metric:
        if (found := _find(name)) is None:
            raise KeyError(name)
        return found[2]

    def __iter__(self) -> Iterator[str]:
        return (metric.name for family in FAMILIES for _, metric in _members(family))

    def __len__(self) -> int:
        return sum(len(_members(family)) for family in FAMILIES)


CATALOGUE: Mapping[str, Metric] = _Catalogue()


def resolve(wanted: str | Metric | Iterable[str | Metric]) -> list[Metric]:
    """The metrics for specs such as `cosine,minkowski:p=3` or `mine.py:name`, each once."""
    found: list[Metric] = []
    for item in wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]:
        found += [_one(spec.strip()) for spec in item.split(",")] if isinstance(item, str) else [_given(item)]
    named: dict[str, Metric] = {}
    for metric in found:
        earlier = named.setdefault(metric.name, metric)
        if earlier.description.formula != (formula := metric.description.formula) or (
            not formula and earlier != metric
        ):
            raise SimcliError(f"Two different metrics are called {metric.name!r}. Give each its own name.")
    return list(named.values())


def family_of(metric: Metric) -> str:
    found = _find(metric.name.partition(":")[0])
    return found[0] if found else "Your own"


def parameters_of(entry: Entry | str) -> dict[str, float | str]:
    """The parameters' names and defaults."""
    if isinstance(entry, str):
        return parameters_of(found[1]) if (found := _find(entry)) else {}
    return {p.name: p.default for p in signature(entry).parameters.values()} if callable(entry) else {}


def _given(metric: object) -> Metric:
    if not isinstance(metric, Metric):
        raise SimcliError(
            f"A metric is a name or a Metric(kind=…, sums=[…], finish=…), not a {type(metric).__name__}."
        )
    with custom.blamed(metric.name):
        return custom.checked(metric)


def _one(spec: str) -> Metric:
    path, is_file, rest = spec.rpartition(".py:")
    name, *settings = rest.split(":")
    if not is_file:
        if spec.endswith(".py"):
            raise SimcliError(f"Name the metric within the file, as in {spec}:NAME.")
        name = name.casefold()
        if (found := _find(name)) is None:
            raise SimcliError(f"No metric is called {name!r}.{suggest(name, CATALOGUE)} See: simcli metrics")
        return _configured(found[1], name, [setting.casefold() for setting in settings])

    with custom.blamed(spec):
        return custom.checked(_configured(custom.load(f"{path}.py", name), name, settings)).but(path=spec)


def _configured(entry: Entry, name: str, settings: list[str]) -> Metric:
    known, values = parameters_of(entry) if settings else {}, dict[str, float | str]()
    for setting in settings:
        key, _, number = setting.partition("=")
        key = key if key in known else next((k for k in known if k.casefold() == key.casefold()), key)
        if key not in known:
            takes = f"It takes {' and '.join(known)}." if known else "It takes none."
            raise SimcliError(f"{name} has no parameter {key!r}. {takes}")
        try:
            values[key] = number if isinstance(known[key], str) else float(number)
        except ValueError:
            raise SimcliError(f"{name}'s {key} must be a number, as in {name}:{key}={known[key]}.") from None
    metric = entry(**values) if callable(entry) else entry
    name = name if metric.name == Metric.name else metric.name
    spelled = (
        f":{key}={value if isinstance(value, str) else format(value, '.15g')}"
        for key, value in values.items()
    )
    return metric.but(name=name + "".join(spelled))

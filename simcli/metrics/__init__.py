"""The catalogue. Help, completion, the docs' table and the property tests all read it."""

from collections.abc import Callable, Iterable
from inspect import signature

from simcli.errors import SimcliError, suggest
from simcli.metrics import (
    covariance,
    custom,
    distances,
    distributions,
    ease,
    mixed,
    precomputed,
    series,
    sets,
    similarities,
    strings,
)
from simcli.metrics.metric import Metric
from simcli.scoring.sums.formula import Largest

__all__ = ["CATALOGUE", "FAMILIES", "Largest", "Metric", "family_of", "parameters_of", "resolve"]

Entry = Metric | Callable[..., Metric]  # a metric with parameters is a function of them

FAMILIES: dict[str, tuple[Entry, ...]] = {
    "Any table": mixed.ENTRIES,
    "Similarities": similarities.ENTRIES,
    "Similarities of sets": sets.ENTRIES,
    "Distances": distances.ENTRIES,
    "Distances fitted to the data": covariance.ENTRIES,
    "Distances between distributions": distributions.ENTRIES,
    "Learned from ratings": ease.ENTRIES,
    "Distances between series": series.ENTRIES,
    "Strings": strings.ENTRIES,
    "Ready matrices": precomputed.ENTRIES,
}

_BUILT = [(entry, entry() if callable(entry) else entry) for family in FAMILIES.values() for entry in family]
CATALOGUE = {metric.name: metric for _, metric in _BUILT}
_ENTRIES = {name: entry for entry, metric in _BUILT for name in (metric.name, *metric.description.aliases)}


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
    entry = _ENTRIES.get(metric.name.partition(":")[0])
    return next((name for name, family in FAMILIES.items() if any(entry is e for e in family)), "Your own")


def parameters_of(entry: Entry | str) -> dict[str, float | str]:
    """The parameters' names and defaults."""
    entry = _ENTRIES.get(entry, CATALOGUE["dot"]) if isinstance(entry, str) else entry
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
        if name not in _ENTRIES:
            raise SimcliError(f"No metric is called {name!r}.{suggest(name, _ENTRIES)} See: simcli metrics")
        return _configured(_ENTRIES[name], name, settings)

    with custom.blamed(spec):
        return custom.checked(_configured(custom.load(f"{path}.py", name), name, settings)).but(path=spec)


def _configured(entry: Entry, name: str, settings: list[str]) -> Metric:
    known, values = parameters_of(entry) if settings else {}, dict[str, float | str]()
    for setting in settings:
        key, _, number = setting.casefold().partition("=")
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

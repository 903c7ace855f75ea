"""The options that every operation takes, checked and sorted into how to read, score and run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NoReturn, TypedDict

import numpy as np

from simcli import io
from simcli.api import auto, gaps, remarks
from simcli.api.values import at_least, checked_seed, choice, chosen, listed, size_in_bytes, texts
from simcli.data.dataset import Dataset
from simcli.errors import Note, SimcliError, ignore, suggest
from simcli.features.preprocessing import Preprocessing
from simcli.io.options import LabelNeed, ReadOptions
from simcli.metrics import Metric, resolve
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import FitOptions
from simcli.system import cores

Source = Any  # a path, "-", a DataFrame, an array, a SciPy sparse matrix, a nested dict or a Dataset
Metrics = str | Metric | Iterable[str | Metric] | None


def _refuse_auto(*_: object) -> NoReturn:
    raise SimcliError("-m auto has no meaning here. Leave it out, or name a metric.")


AUTO = Metric(name="auto", kind="similarity", definition=_refuse_auto)  # until the data is read


class Options(TypedDict, total=False):
    """Each is the command-line option of that name; `format` is `--from`."""

    format: str | None
    wide: bool
    long: str | Sequence[str]
    header: bool | None
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    skip_rows: int
    sheet: str | None
    na: str | Sequence[str]
    id: str | None
    label: str | None
    group: str | None
    columns: str | Sequence[str]
    ignore: str | Sequence[str]
    type: str | Sequence[str] | Mapping[str, str]
    duplicates: str | None
    transpose: bool
    series: bool | None

    scale: str | Sequence[str] | None
    standardize: bool
    transform: str | None
    weight: Mapping[str, float] | None
    missing: str | None
    sets: str | None
    min_overlap: int | None
    shrink: float | None
    min_filled: int | None

    jobs: int | None
    memory: int | str | None
    scheduler: str | None
    note: Note
    progress: Callable[[float], None] | None


class Request:
    def __init__(self, options: Options) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"There is no option {name!r}.{suggest(name, Options.__annotations__)}")
        self.given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        get = self.given.get
        self.compares_compounds = True  # unless the metrics that are named take only numbers
        self.note = _once_each(get("note", ignore))
        self.reading = _read_options(self.given)
        self.scales = chosen("scale", [*listed(get("scale")), *["standard"] * bool(get("standardize"))])
        self.preprocessing = Preprocessing(
            scale=next(iter(self.scales), "none"),
            transform=choice("transform", get("transform")),
            weights=get("weight", {}),
            missing=choice("missing", get("missing")),
            sets=choice("sets", get("sets")),
            min_overlap=at_least(0, "--min-overlap", get("min_overlap")),
            shrink=at_least(0, "--shrink", get("shrink")),
        )
        self.workers = Workers(
            jobs=at_least(1, "--jobs", get("jobs", cores())),
            memory=size_in_bytes(get("memory", Workers.memory)),
            progress=get("progress"),
        )
        if "scheduler" in self.given:
            from simcli.parallel.cluster import connect  # slow to import

            self.workers = replace(self.workers, cluster=connect(get("scheduler", "")))

    def named(self, metric: Metrics, by_column: bool = False) -> list[Metric]:
        """The metrics asked for. One for series implies --series.

        With `by_column`, any other leaves the dates of a long table as its columns.
        """
        metrics = named(metric)
        self.compares_compounds = not metrics or any(
            each is AUTO or each.accepts in ("any", "strings") for each in metrics
        )
        if any(each.accepts == "series" for each in metrics):
            self.reading = replace(self.reading, series=True)
        elif by_column and metrics and AUTO not in metrics and not self.reading.series:
            self.reading = replace(self.reading, series=False)
        return metrics

    def one_scale(self) -> Preprocessing:
        if len(self.scales) > 1:
            raise SimcliError(
                f"Choose one scaling, not {' and '.join(self.scales)}. A list needs a label to test."
            )
        return self.preprocessing

    def fit_options(self, seed: int = 0) -> FitOptions:
        return FitOptions(self.one_scale(), self.workers, self.note, checked_seed(seed))

    def load(self, source: Source, others: Source, label: LabelNeed) -> tuple[Dataset, Dataset | None]:
        """The reference rows, and `others` read in the same way, without the rows that options leave out."""
        if others is None:
            references, queries = io.load(source, self.reading, label=label, note=self.note), None
        else:
            references, queries = io.load_pair(source, others, self.reading, label=label, note=self.note)
        return self.prepare(references, queries)

    def prepare(self, references: Dataset, queries: Dataset | None) -> tuple[Dataset, Dataset | None]:
        """Finds the columns of --weight, and leaves out the rows that the options do not want."""
        weights = {
            _column(str(name), references): weight for name, weight in self.preprocessing.weights.items()
        }
        if len(weights) < len(self.preprocessing.weights):
            raise SimcliError("--weight: one column has two weights, by its name or position. Give it one.")
        self.preprocessing = replace(self.preprocessing, weights=weights)
        return self.complete_enough(references), queries and self.complete_enough(queries)

    def metrics(
        self, wanted: list[Metric], default: str, data: Dataset, others: Dataset | None
    ) -> list[Metric]:
        has_numbers = len(data.categories) < len(data.columns)
        if default != "auto" and not has_numbers:
            default = "mixed" if data.compounds else "gower"
        wanted = self.settled(wanted or named(default), data)
        self.vet(wanted, data, others)
        return wanted

    def settled(self, wanted: list[Metric], data: Dataset, for_cosine: str = "auto") -> list[Metric]:
        """With `auto` replaced by its choice, and with the properties that depend on the data."""
        found: dict[str, Metric] = {}
        for metric in wanted:
            choices = [metric]
            if metric is AUTO:
                name, reason = auto.choose(data)
                self.note(f"The metric is {name}, as {reason}. To choose another, use -m.")
                choices = resolve(for_cosine if name == "cosine" and for_cosine != "auto" else name)
            for each in choices:
                found[each.name] = each.for_data(each, data).but(for_data=None) if each.for_data else each
        return list(found.values())

    def vet(self, wanted: list[Metric], data: Dataset, others: Dataset | None) -> None:
        remarks.vet(wanted, self.preprocessing, bool(set(self.scales) - {"none"}), data, others, self.note)

    def complete_enough(self, data: Dataset) -> Dataset:
        least = at_least(0, "--min-filled", self.given.get("min_filled", 0))
        return gaps.complete_enough(
            data, self.preprocessing.missing, least, self.compares_compounds, self.note
        )


def _read_options(given: dict[str, Any]) -> ReadOptions:
    reading = {field.name: given.get(field.name, field.default) for field in fields(ReadOptions)}
    if isinstance(types := reading["type"], Mapping):
        reading["type"] = [f"{column}={type_}" for column, type_ in types.items()]
    for name in ("long", "columns", "ignore", "type"):
        reading[name] = tuple(texts(reading[name]))
    reading["na"] = tuple(listed(reading["na"], split=False))
    for name in ("id", "label", "group"):
        if np.ndim(reading[name]):
            raise SimcliError(f"{name} names a column. Put the values in one: DataFrame(X).assign({name}=…).")
        reading[name] = None if reading[name] is None else str(reading[name])
    return ReadOptions(**reading)


def _column(word: str, data: Dataset) -> str:
    """The file's spelling of a name, or else the name at a position from 1, or the last."""
    names = data.file_columns if set(data.columns[:1]) <= set(data.file_columns) else data.columns
    place = len(names) if word.casefold() == "last" else int(word) if word.isdecimal() else 0
    if 0 < place <= len(names) and not any(name.casefold() == word.casefold() for name in names):
        return names[place - 1]
    features = *data.columns, *(compound.name for compound in data.compounds)
    alike = {name for name in features if name.casefold() == word.casefold()}
    return alike.pop() if len(alike) == 1 else word


def named(metric: Metrics) -> list[Metric]:
    specs = [part for item in listed(metric or None) for part in listed(item)]
    is_auto = [isinstance(spec, str) and spec.casefold() == "auto" for spec in specs]
    found = resolve(spec for spec, skipped in zip(specs, is_auto) if not skipped)
    if any(is_auto):
        found.insert(len(resolve(specs[: is_auto.index(True)])), AUTO)
    return found


def _once_each(note: Note) -> Note:
    said: set[str] = set()

    def once(message: str) -> None:
        if message not in said:
            said.add(message)
            note(message)

    return once

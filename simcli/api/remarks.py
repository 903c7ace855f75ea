"""Saying how the chosen metrics treat what is unusual in the data and the options."""

from simcli.data.dataset import Dataset
from simcli.data.storage import filled_counts, has_gaps
from simcli.errors import Note, SimcliError, plural
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric
from simcli.scoring.sums.formula import Sums

_RULES = {
    "zero": "a gap counts as 0",
    "shared": "only shared cells count",
    "mean": "a gap takes its column's mean",
}


def vet(
    metrics: list[Metric],
    options: Preprocessing,
    scaled: bool,
    data: Dataset,
    others: Dataset | None,
    note: Note,
) -> None:
    if not metrics:
        return
    fill_gaps = [metric for metric in metrics if isinstance(metric.definition, Sums) or metric.skips_gaps]
    _note_gaps(fill_gaps, options.missing, data, others, note)
    for metric in metrics:
        if data.compounds and metric.accepts not in ("any", "strings"):
            names = ", ".join(compound.name for compound in data.compounds)
            note(f"Left out {names}, which {metric.name} cannot compare. -m mixed can.")
        if scaled and metric.accepts == "any":
            note(f"{metric.name} has its own scale for each column, so --scale has no effect on it.")
        elif scaled and metric.accepts in ("sets", "coordinates"):
            note(f"{metric.name} takes {metric.accepts} as they are, so it is not scaled.")
        if options.weights and isinstance(metric.definition, Sums) and metric.definition.takes_largest:
            note(f"{metric.name} takes the largest difference, so only a weight of 0 has any effect.")
    if options.sets and not any(metric.accepts == "sets" for metric in metrics):
        note("--sets has no effect, as none of these metrics takes sets.")
    if options.shrink and not any(metric.similarity for metric in metrics):
        raise SimcliError(
            "--shrink multiplies a similarity, and these metrics are distances. Use --min-overlap."
        )


def _note_gaps(
    metrics: list[Metric], missing: str | None, data: Dataset, others: Dataset | None, note: Note
) -> None:
    sides = [side.values for side in (data, others) if side and has_gaps(side.values)]
    if not (sides and metrics):
        return
    if not (data.compounds or filled_counts(data.values).any()):
        raise SimcliError(f"{data.source} has only gaps. See how it was read with: simcli inspect")
    cells = sum(side.shape[0] * side.shape[1] for side in sides)
    gaps = cells - sum(int(filled_counts(side).sum()) for side in sides)
    amount = (
        f"{min(gaps / cells, 0.999):.1%} of the cells are gaps" if 2 * gaps > cells else plural(gaps, "gap")
    )
    users: dict[str, list[str]] = {}
    for metric in metrics:
        users.setdefault(metric.gap_rule(missing, data), []).append(metric.name)
    rules = [
        f"{_RULES[rule]} for {', '.join(names[:4])}{', …' * (len(names) > 4)}"
        for rule, names in users.items()
    ]
    note(f"{amount}: {'; '.join(rules)} (--missing {', '.join(users)}).")

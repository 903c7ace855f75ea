"""A user's own metric, from a Python file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from simcli.errors import SimcliError, suggest
from simcli.jit.tracing import may_give_nan, traced
from simcli.metrics.metric import Metric
from simcli.scoring.sums.formula import Largest, Sums, Term, arity


def load(path: str, name: str) -> Metric | Callable[..., Metric]:
    names: dict[str, Any] = {"__name__": "simcli_custom_metric", "__file__": path}
    with open(path, "rb") as file, redirect_stdout(sys.stderr):  # stdout is for data
        exec(compile(file.read(), path, "exec"), names)
    if name not in names:
        metrics = [key for key, value in names.items() if isinstance(value, Metric)]
        raise SimcliError(f"{path} defines no {name!r}.{suggest(name, metrics)}")
    entry = names[name]
    if isinstance(entry, Metric) or (hasattr(entry, "__code__") and not arity(entry)):
        return entry  # type: ignore[no-any-return]
    raise SimcliError(f"{path}: {name} is not a metric. Write {name} = Metric(kind=…, sums=[…], finish=…).")


def checked(metric: Metric) -> Metric:
    """Try the formulas on arrays now, so that a slip shows before any work is done, and trace them."""
    if metric.kind not in ("similarity", "distance"):
        raise SimcliError(f"{metric.name}: kind must be 'similarity' or 'distance', not {metric.kind!r}.")
    if not isinstance(formula := metric.definition, Sums):
        return metric
    cells = np.array([1.0, 2.0])
    sums = []
    with np.errstate(all="ignore"):
        for item in formula.sums:
            term = item.term if isinstance(item, Largest) else item
            if not hasattr(term, "__code__") or not 1 <= arity(term) <= 3:
                raise SimcliError(f"{metric.name}: write each of the sums as a function, lambda x, y: ….")
            sums += [cells + term(*[cells] * arity(term))] * (2 if arity(term) == 1 else 1)
        if np.shape(formula.finish(*sums)) != cells.shape:
            raise SimcliError(f"{metric.name}: finish must give a score for each element of its arrays.")
    terms, finish = list(map(_traced_term, formula.sums)), traced(formula.finish, len(sums))
    unchanged = (terms, finish) == (list(formula.sums), formula.finish)
    return metric if unchanged else metric.but(sums=terms, finish=finish)


def _traced_term(item: Term | Largest) -> Term | Largest:
    if not isinstance(item, Largest):
        return traced(item, arity(item))
    term = traced(item.term, arity(item.term))
    return item if may_give_nan(term) else Largest(term)  # a compiled maximum would pass over NaN


@contextmanager
def blamed(spec: str) -> Iterator[None]:
    """Whatever the user's code raises becomes a short message with its line."""
    try:
        yield
    except SimcliError:
        raise
    except Exception as error:
        import traceback

        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if spec.startswith(f.filename)]
        where = f"{spec}, line {lines[-1]}" if lines else spec
        scalar = "truth value" in str(error) or "scalar" in str(error)
        hint = "\nFormulas get NumPy arrays: use np.sqrt, np.maximum or (x > y) * …, not math or if." * scalar
        raise SimcliError(f"{where}: {type(error).__name__}: {error}{hint}") from error

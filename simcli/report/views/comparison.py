"""A leaderboard of metrics."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from simcli.analyses.exploring.survey import Survey
from simcli.errors import Note, plural
from simcli.evaluate.leaderboard import Comparison, Standing
from simcli.report import lines
from simcli.report.table import Table, of_records
from simcli.report.text import rounding
from simcli.report.views import View
from simcli.report.views.survey import SurveyView

if TYPE_CHECKING:
    from simcli.report.screen import Screen

_ALSO_SHOWN = ("mae", "rmse", "coverage", "recall", "ndcg", "catalogue")
_MOST_SHOWN, _MOST_NAMED, _LEAST_SHARE = 8, 5, 0.03


def best_of_each(result: Comparison) -> list[Standing]:
    """Each metric's best setting, best first. Each file counts apart, as do user- and item-based."""
    best: dict[Any, Standing] = {}
    for standing in result.results:
        best.setdefault(
            (standing.metric.partition(":")[0], *map(standing.more.get, ("based", "file"))), standing
        )
    return list(best.values())


def setting(standing: Standing) -> str:
    """All but the metric, in words."""
    more = standing.more
    words = [
        f"{more['based']}-based" if "based" in more else "",
        more.get("predictor"),
        more.get("transform", "none").replace("none", ""),
        standing.scale * (standing.scale != "none"),
        f"k={standing.k}" if standing.k else "",
        "weighted" * (more.get("vote") == "distance"),
    ]
    return ", ".join(filter(None, words))


class ComparisonView(View[Comparison]):
    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "rank": rank,
                **{name: value for name, value in vars(each).items() if name != "more"},
                **each.more,
            }
            for rank, each in enumerate(self.result.results, 1)
        ]

    def table(self) -> Table:
        return of_records(self._records())

    def about(self) -> dict[str, Any]:
        """What holds for the whole board."""
        names = "measure", "baseline", "estimate", "command", "method"
        result, about = self.result, {name: getattr(self.result, name) for name in names}
        if result.subcommand == "recommend":
            return about
        gain = result.gain and vars(result.gain) | {"over": _described(result.gain.over)}
        return about | {"gain": gain, "importance": dict(result.importance), "leaks": list(result.leaks)}

    def json(self) -> Iterator[bytes]:
        return lines.json_document(self.about() | {"results": self._records()})

    def remark(self, note: Note) -> None:
        note(f"{self.result.method}.")
        for sentence in (" ".join(self._verdict()), *self._findings(), *self._warnings()):
            note(sentence)
        note(f"To use it: {self.result.command}")

    def _verdict(self) -> tuple[str, str]:
        result, (best, *others) = self.result, best_of_each(self.result)
        tied = sum(other.tied_with_best for other in others)
        lead = (
            f"; tied with {tied} of {plural(len(others), 'other')}"
            if tied
            else "; its lead is clear" * bool(others)
        )
        ahead = (result.estimate - result.baseline) * (1 if result.higher_is_better else -1) > 0
        clear = result.beats_baseline and not best.low <= result.baseline <= best.high
        doubt = "" if ahead and clear else ", not clearly beaten"
        expect = f"Expect {result.measure} {self._rounded(result.estimate)} on new data"
        file = f" on {best.more['file']}" if "file" in best.more else ""
        return (
            f"Best: {_described(best)}{file}.",
            f"{expect} (baseline {self._rounded(result.baseline)}{doubt}){lead}.",
        )

    def _findings(self) -> Iterator[str]:
        result, gain = self.result, self.result.gain
        if gain and gain.over == result.results[0]:
            yield "That is the plain default: nothing beats it."
        elif gain:
            expected, low, high = map(self._rounded, (gain.expected, gain.low, gain.high))
            yield f"Gain over plain {_described(gain.over)}: {expected} (95% interval {low} to {high})."
        shares = [f"{name} {share:.0%}" for name, share in result.importance.items() if share >= _LEAST_SHARE]
        if shares:
            yield f"Columns that matter most: {', '.join(shares[:_MOST_NAMED])}."

    def _warnings(self) -> Iterator[str]:
        if leaks := list(self.result.leaks):
            names = ", ".join(leaks[:_MOST_NAMED]) + ", …" * (len(leaks) > _MOST_NAMED)
            yield (
                f"Possible leak: {names} {'alone gives' if len(leaks) == 1 else 'each give'} the label away."
                " Use --ignore for a column that is not known before the label is."
            )

    def _rounded(self, score: float) -> str:
        return rounding([each.high for each in best_of_each(self.result)], 3)(score)

    def show(self, screen: Screen) -> None:
        result, standings = self.result, best_of_each(self.result)
        rounded = rounding([standing.high for standing in standings], 3)
        extras = [name for name in _ALSO_SHOWN if name in standings[0].more and name != result.measure]
        files = ["file"] * ("file" in standings[0].more)
        screen.heading(f"Each metric's best of {plural(len(result.results) + result.dropped, 'setting')}")
        screen.aside(f"{result.method}.")
        shown = _leaders(standings) if result.subcommand != "recommend" else standings
        rows: list[Any] = [
            (
                screen.good("=" * each.tied_with_best),
                *(each.more[name] for name in files),
                screen.text(each.metric, "bold" * each.tied_with_best),
                rounded(each.score),
                f"{rounded(each.low)}–{rounded(each.high)}",
                *(rounded(each.more[name]) for name in extras),
                setting(each),
            )
            for each in shown
        ]
        baseline = *[""] * len(files), "baseline", rounded(result.baseline), "", *[""] * len(extras)
        rows.append([screen.quiet(cell) for cell in ("", *baseline, result.baseline_name)])
        header = ["", *files, "metric", result.measure, "95% interval", *extras, "setting"]
        screen.table(header, rows, "<" * len(files) + "<<>>" + ">" * len(extras) + "<", keys=2 + len(files))
        hidden = len(standings) - len(shown)
        screen.aside("= cannot be told from the best" + f"; --format csv lists {hidden} more" * bool(hidden))
        screen.say()
        headline, rest = self._verdict()
        screen.say(screen.good(headline), " ", rest)
        for sentence in self._findings():
            screen.say(sentence)
        for sentence in self._warnings():
            screen.say(screen.bad(sentence))
        screen.command(result.command)


def view_of(result: Comparison | Survey) -> ComparisonView | SurveyView:
    """Without a label, `compare` gives a survey."""
    return SurveyView(result) if isinstance(result, Survey) else ComparisonView(result)


def _leaders(standings: list[Standing]) -> list[Standing]:
    """The first few of each file."""
    files = [each.more.get("file") for each in standings]
    most = max(2, _MOST_SHOWN // len(set(files)))
    return [each for at, each in enumerate(standings) if files[:at].count(files[at]) < most]


def _described(standing: Standing) -> str:
    return ", ".join(filter(None, [standing.metric, setting(standing)]))

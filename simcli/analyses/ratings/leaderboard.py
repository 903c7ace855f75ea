"""From the settings' marks to their standings."""

import numpy as np

from simcli.analyses.ratings import uncertainty
from simcli.analyses.ratings.grading import CUTOFF, Grader, Hits
from simcli.analyses.ratings.settings import Setting
from simcli.data.dataset import Array
from simcli.results import Comparison, Standing


def leaderboard(
    grid: list[Setting], marks: Array, counts: Array, grader: Grader, measure: str, method: str, seed: int
) -> Comparison:
    """`marks` are by measure, setting (the baseline last) and rater. Equal scores keep the grid's order."""
    higher = grader is Hits
    sign = -1 if higher else 1
    sums = np.ascontiguousarray(marks[grader.measures.index(measure)])
    *means, baseline = (sums.sum(axis=1) / counts.sum()).tolist()
    sums = sums[:-1]
    order = sorted(range(len(grid)), key=lambda at: float(f"{sign * means[at]:.12g}"))
    best = order[0]
    reach, tied = uncertainty.reach(sums, counts), uncertainty.tied_with(best, sums, counts)

    def shown(mean: float, name: str = measure) -> float:
        mean = float(np.clip(mean, 0, 1 if higher else np.inf))
        return float(np.sqrt(mean)) if name == "rmse" else mean

    def standing(at: int) -> Standing:
        setting, mean = grid[at], means[at]
        more = {
            "based": setting.based,
            "predictor": setting.predictor,
            "shrink": float(setting.preprocessing.shrink or 0) * setting.metric.similarity,
            **{
                name: shown(total[at].sum() / counts.sum(), name)
                for name, total in zip(grader.measures, marks)
            },
        }
        interval = shown(mean - reach[at]), shown(mean + reach[at])
        return Standing(
            setting.metric.name,
            setting.preprocessing.scale,
            setting.k,
            shown(mean),
            *interval,
            bool(tied[at]),
            more,
        )

    return Comparison(
        measure=measure,
        higher_is_better=higher,
        method=f"lists of {CUTOFF}; {method}" if higher else method,
        baseline_name=grader.baseline_name,
        baseline=shown(baseline),
        estimate=shown(means[best] + sign * uncertainty.optimism(best, sign * sums, counts, seed)),
        options=["recommend", *grid[best].options],
        results=[standing(at) for at in order],
    )

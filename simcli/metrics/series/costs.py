"""What each step of an alignment costs. An elastic distance is the cost of the cheapest alignment.

A step arrives at point i of x and point j of y, by advancing both series, or x alone, or y alone. A
function of `Costs` gives those three costs. Written with `simcli.jit.floats`, it serves NumPy and the kernels
alike.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simcli.jit.floats import greatest, least, repeat, root, round_down, take

# x, i, y, j, the number of channels, and the metric's two parameters.
type Costs = Callable[[Any, Any, Any, Any, int, float, float], tuple[Any, Any, Any]]


@dataclass(frozen=True)
class Elastic:
    costs: Costs
    parameters: tuple[float, float] = (0.0, 0.0)
    window: float = 1.0  # how far an alignment may stray from the diagonal, as a share of the shorter length
    squared: bool = (
        False  # every step costs its two points' squared distance, and the score is the sum's root
    )
    toll: float = 0.0  # the least that it costs to advance one series alone
    by_channel: bool = False  # each channel has its own alignment, and their costs add up


def dtw_costs(x: Any, i: Any, y: Any, j: Any, channels: int, _: float, __: float) -> tuple[Any, Any, Any]:
    cost = _squared_distance(x, i, y, j, channels)
    return cost, cost, cost


def msm_costs(x: Any, i: Any, y: Any, j: Any, _: int, cost: float, __: float) -> tuple[Any, Any, Any]:
    """A split or a merge also pays for how far the new point lies outside its two neighbours."""
    u, v = take(x, i, 0), take(y, j, 0)
    return (
        abs(u - v),
        cost + outside(u, least(take(x, i - 1, 0), v), greatest(take(x, i - 1, 0), v)),
        cost + outside(v, least(take(y, j - 1, 0), u), greatest(take(y, j - 1, 0), u)),
    )


def twe_costs(
    x: Any, i: Any, y: Any, j: Any, channels: int, stiffness: float, penalty: float
) -> tuple[Any, Any, Any]:
    both = _distance(x, i, y, j, channels) + _distance(x, i - 1, y, j - 1, channels)
    return (
        both + repeat(2 * stiffness * abs(i - j)),
        _distance(x, i, x, i - 1, channels) + (stiffness + penalty),
        _distance(y, j, y, j - 1, channels) + (stiffness + penalty),
    )


def outside(value: Any, low: Any, high: Any) -> Any:
    """How far the value lies outside the interval."""
    return abs(value - least(greatest(value, low), high))


def place(i: Any, length: Any, shorter: Any) -> Any:
    """Where point i falls once its series is squeezed to the shorter length. The window is measured there."""
    return round_down(
        i * (1 / (length + 1) * shorter)
    )  # rounded in this order, the band is aeon's to the cell


def _squared_distance(x: Any, i: Any, y: Any, j: Any, channels: int) -> Any:
    apart = take(x, i, 0) - take(y, j, 0)
    total = apart * apart
    for channel in range(1, channels):
        apart = take(x, i, channel) - take(y, j, channel)
        total = total + apart * apart
    return total


def _distance(x: Any, i: Any, y: Any, j: Any, channels: int) -> Any:
    if channels == 1:
        return abs(take(x, i, 0) - take(y, j, 0))
    return root(_squared_distance(x, i, y, j, channels))

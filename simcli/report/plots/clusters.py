"""cluster: the tree where the method has one, and otherwise a map in the groups' colours."""

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram

from simcli.analyses.exploring.cluster import Clustering
from simcli.data.dataset import Array
from simcli.errors import Note, plural
from simcli.report.legend import Legend
from simcli.report.plots import parts, points
from simcli.report.views.clusters import doubt, title
from simcli.report.views.map import METHOD_NAMES

_MOST_NUMBERED = 100  # groups


def figure(result: Clustering, note: Note) -> Figure:
    heading = f"{title(result)}: {result.method}, under {parts.label(result.metric)}"
    heading += f"\n{doubt(result)}" * (not result.is_real)
    return _map(result, heading) if result.tree is None else _dendrogram(result, result.tree, heading)


def _map(result: Clustering, heading: str) -> Figure:
    layout = result.layout()
    picture, axes = points.canvas(layout, f"{heading}\non a {METHOD_NAMES[layout.method]} map", result.names)
    sizes = np.bincount(result.cluster + 1)[1:].tolist()
    names = [f"{number} ({plural(size, 'row')})" for number, size in enumerate(sizes, 1)]
    points.draw_entries(axes, layout.points, Legend(result.cluster, names, "noise"), "cluster")
    if len(result.ids) > parts.MOST_LABELS:
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
        for group in range(min(result.count, _MOST_NUMBERED)):
            own = layout.points[result.cluster == group]
            x, y = own[abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]  # a ring's middle is not on it
            axes.text(x, y, str(group + 1), ha="center", va="center", weight="bold", bbox=box)
    return picture


def _dendrogram(result: Clustering, tree: Array, heading: str) -> Figure:
    """A large tree shows its last merges only, and a leaf then stands for many rows."""
    rows = len(result.ids)
    group = np.append(result.cluster, np.zeros(rows - 1, int))  # of each node; -1 above the cut
    for node, (left, right) in enumerate(tree[:, :2].astype(int).tolist(), rows):
        group[node] = group[left] if group[left] == group[right] else -1

    def leaf(node: int) -> str:
        name = result.names[node] if node < rows else f"{int(tree[node - rows, 3]):,} rows"
        return parts.label(name) + (f"  [{group[node] + 1}]" if group[node] >= 0 else "")

    def colour(node: int) -> str:
        return str(points.COLOURS[group[node] % len(points.COLOURS)] if group[node] >= 0 else parts.GREY)

    leaves = min(rows, parts.MOST_LABELS)
    picture, (axes,) = parts.panels(1, 8, 1.8 + 0.15 * leaves)
    drawn = dendrogram(
        tree, leaves, "lastp", orientation="right", ax=axes, leaf_label_func=leaf, link_color_func=colour,
        leaf_font_size=8, leaf_rotation=0,
    )  # fmt: skip
    for label, node in zip(axes.get_yticklabels(), drawn["leaves"]):
        label.set_color(colour(node))
    if 1 < result.count < rows:
        height = tree[rows - result.count - 1 : rows - result.count + 1, 2].mean()
        axes.axvline(height, color="black", linestyle="--", linewidth=0.8)
    axes.set(title=heading, xlabel="distance at which branches join; a leaf's cluster is in brackets")
    axes.spines[["top", "right", "left"]].set_visible(False)
    return picture

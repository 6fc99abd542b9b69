"""A chain's convergence, spectrum and graph."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from exact.chains import Chain
from exact.chains.bounds import Bound
from exact.chains.enclosures import Floats
from exact.display import brief, decimal, text
from exact.errors import InputError, refuse_past
from exact.numbers import integer
from numeric.plots.canvas import EXACT, FAINT, LOWER, SIMULATED, UPPER, canvas, state_name

DENSE_STATES = 2000
GRAPH_STATES = 1000
_POINTS, _LABELLED_STATES, _LABELLED_EDGES = 60, 30, 24


def distances(chain: Chain, eps: Any = "1/4", steps: int | None = None, *, ax: Any = None) -> Any:
    """The worst start's distance from the stationary law against time, with the mixing time and its bounds."""
    table = chain.bounds(eps)
    time = chain.mixing_time(eps) if table.mixing_time is None else table.mixing_time
    steps = integer(steps, "steps", 1) if steps is not None else 20 if time == math.inf else max(3 * int(time), 6)
    refuse_past(10**12, steps, "the picture spans {} steps", "floats cannot draw that; pass fewer `steps`")
    times = range(0, steps + 1, math.ceil(steps / (_POINTS if chain.size <= DENSE_STATES else _POINTS // 4)))
    ax, level = canvas(ax), float(table.eps)
    ax.plot(times, _curve(chain, times), "o-" if len(times) < 30 else "-", color=EXACT, markersize=4)
    ax.axhline(level, color=FAINT, linewidth=1)
    if time <= steps:
        ax.plot(time, level, "*", color=SIMULATED, markersize=15, label=f"mixing time to {text(table.eps)}: {time:,}")
    for side, colour, marker, direction in (("lower", LOWER, ">", -1), ("upper", UPPER, "<", 1)):
        rows = [row for row in table if row.side == side and row.value is not None]
        for k, row in enumerate(rows, 1):
            value = min(row.value or 0, 2 * steps)  # one beyond the picture is still in the legend
            label = f"{row.name}: {'≥' if side == 'lower' else '≤'} {brief(row.value)}"
            ax.plot([value] * 2, [level, level + 0.05 * k * direction], color=colour, linewidth=0.8)
            ax.plot(value, level + 0.05 * k * direction, marker, color=colour, alpha=1.2 - k / 5, label=label)
    ax.set(xlabel="steps", ylabel="total-variation distance", xlim=(-0.02 * steps, 1.02 * steps), ylim=(-0.02, 1.02))
    ax.locator_params(axis="x", integer=True)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small", loc="upper right")
    return ax


def growth(times: Mapping[int, Any], bounds: Mapping[int, Iterable[Bound]] | None = None, *, ax: Any = None) -> Any:
    """Mixing times along a family, given as {n: time}, with the rows of each one's `bounds()` as dashed curves."""
    curves: dict[tuple[str, str], dict[int, Any]] = defaultdict(dict)
    for n, rows in (bounds or {}).items():
        for row in rows:
            if row.value is not None:
                curves[row.side, row.name][n] = row.value
    ax = canvas(ax)
    ax.plot(list(times), list(times.values()), "o-", color=EXACT, label="mixing time", zorder=3)
    for ((side, name), curve), marker in zip(sorted(curves.items()), itertools.cycle("sd^")):
        colour = LOWER if side == "lower" else UPPER
        ax.plot(list(curve), list(curve.values()), marker + "--", color=colour, markersize=4, linewidth=1, label=name)
    ax.set_yscale("symlog", linthresh=1, linscale=0.3)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="n", ylabel="steps", ylim=(0, None))
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small", ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax


def spectrum(chain: Chain, *, ax: Any = None) -> Any:
    """The eigenvalues in the unit disc, as floats, with a circle at the second-largest modulus."""
    refuse_past(DENSE_STATES, chain.size, "the picture has {} eigenvalues", "use `slem_bounds`")
    matrix = chain.table.float_matrix().toarray()
    symmetric = chain.is_irreducible() and chain.is_reversible()
    values = np.linalg.eigvalsh(np.sqrt(matrix * matrix.T)) if symmetric else np.linalg.eigvals(matrix)
    second, turn = np.sort([0, *np.abs(values)])[-2], np.exp(2j * np.pi * np.linspace(0, 1, 200))
    counts = Counter(np.round(values, 6).astype(complex).tolist())
    ax = canvas(ax)
    ax.plot(turn.real, turn.imag, color=FAINT, linewidth=1)
    ax.plot(second * turn.real, second * turn.imag, "--", color=UPPER, linewidth=1)
    sizes = np.sqrt(list(counts.values())) * (30 if len(counts) < 50 else 8)
    ax.scatter(np.real(list(counts)), np.imag(list(counts)), sizes, color=EXACT, zorder=3, linewidths=0)
    ax.set(aspect="equal", xlabel="real part", ylabel="imaginary part", title=f"second modulus ≈ {second:.6g}")
    return ax


def graph(target: Any, moves: Any = None, *, ax: Any = None) -> Any:
    """A chain's steps, with transient states in grey; or a fiber's points, joined by `moves`."""
    import networkx

    is_chain = isinstance(target, Chain)
    if not is_chain and not hasattr(target, "graph"):
        raise InputError(f"a graph is drawn of a chain or a fiber, not of {brief(target)}")
    refuse_past(GRAPH_STATES, target.size if is_chain else target.count(), "the picture has {} states", "draw a part")
    network = target.graph() if is_chain else target.graph(moves)
    plain = networkx.Graph(network.edges) if network.number_of_edges() else networkx.Graph()
    plain.add_nodes_from(network)
    layout = networkx.kamada_kawai_layout if networkx.is_connected(plain) and len(plain) <= 300 else _springs
    places, small, ax = layout(plain), len(plain) <= _LABELLED_STATES, canvas(ax)
    size, transient = 600 if small else 6000 // len(plain), set(target.transient_states() if is_chain else ())
    colours = ["#d5d9dd" if node in transient else "#a9cbec" if small else EXACT for node in network]
    networkx.draw_networkx_nodes(network, places, node_size=size, node_color=colours, ax=ax)
    steps = [(x, y) for x, y in network.edges if x != y]
    arrows = {"connectionstyle": "arc3,rad=0.15", "node_size": size} if is_chain and small else {}
    networkx.draw_networkx_edges(network, places, steps, edge_color=FAINT, arrows=bool(arrows), ax=ax, **arrows)
    if is_chain and len(steps) <= _LABELLED_EDGES and small:
        chances = {edge: _short(network.edges[edge]["weight"]) for edge in steps}
        networkx.draw_networkx_edge_labels(network, places, chances, 0.4, font_size=8, rotate=False, ax=ax, **arrows)
    for node, place in places.items() if small else ():
        name = state_name(node)
        held = f"\n↻ {_short(network.edges[node, node]['weight'])}" if is_chain and node in network[node] else ""
        ax.text(*place, name + held, ha="center", va="center", fontsize=8, parse_math=False)
    ax.margins(0.12)
    ax.set_axis_off()
    return ax


def _curve(chain: Chain, times: range) -> list[float]:
    if chain.size > DENSE_STATES:
        return [float(chain.distance(t)) for t in times]
    floats = Floats(chain.table, list(chain.stationary().values()))
    stride, laws, curve = np.linalg.matrix_power(floats.matrix(), times.step), np.eye(chain.size), []
    for _ in times:
        curve.append(floats.distances(laws).max())
        laws = floats.product(laws, stride)
    return curve


def _springs(network: Any) -> Any:
    import networkx

    return networkx.spring_layout(network, seed=0)


def _short(probability: Any) -> str:
    written = text(probability)
    return written if len(written) <= 7 or hasattr(probability, "free_symbols") else decimal(probability, 3)

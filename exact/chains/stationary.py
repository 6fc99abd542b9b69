"""Stationary laws: by detailed balance where it holds, and otherwise by one linear system for each closed class."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from flint import fmpq

from exact.chains.table import Table
from exact.errors import refuse_past
from exact.linalg.sparse.lumping import lumped
from exact.numbers import fraction

if TYPE_CHECKING:
    from exact.chains.symbolic import SymbolicTable


def class_laws(table: Table, limit: int) -> list[list[Any]]:
    """For each closed class, the stationary probabilities of its members."""
    laws = []
    for members in table.structure.closed_classes:
        law = None
        if tree := _balanced_tree(table, members):
            symbolic = cast("SymbolicTable", table)
            law = symbolic.product_law(members, tree) if table.is_symbolic else _tree_law(members, tree, limit)
        laws.append(law or _solved_law(table, members, limit))
    return laws


def is_reversible(table: Table) -> bool:
    """Whether detailed balance holds on every closed class."""
    return all(_balanced_tree(table, members) for members in table.structure.closed_classes)


def _balanced_tree(table: Table, members: np.ndarray) -> dict[int, tuple[int, Any]] | None:
    """If detailed balance holds on a closed class, a spanning tree as {state: (parent, π(state)/π(parent))}.

    Parents come before their children, and the root is its own parent.
    """
    root = int(members[0])
    tree, masses, queue = {root: (root, None)}, {root: table.ratio(1, 1)}, [root]
    for i in queue:
        forward, backward = table.weights.row(i), table.weights.transpose.row(i)
        for j, weight in forward.items():
            if j not in backward:
                return None
            if j not in tree or j in masses:  # an edge to a finished state was checked from there
                ratio = table.ratio(weight * table.totals[j], backward[j] * table.totals[i])
                if j not in tree:
                    tree[j], masses[j] = (i, ratio), masses[i] * ratio
                    queue.append(j)
                elif masses[j] != masses[i] * ratio:
                    return None
        del masses[i]
    return tree


def _tree_law(members: np.ndarray, tree: dict[int, tuple[int, Any]], limit: int) -> list[Fraction]:
    """Sum the masses from the leaves, then spread from the root. Each step has one small factor, so is linear."""
    root, *others = tree
    below: dict[int, fmpq] = {}
    for i in reversed(others):
        parent, ratio = tree[i]
        below[parent] = below.get(parent, 0) + ratio * (1 + below.pop(i, 0))
    total = fmpq(1) + below.get(root, 0)
    refuse_past(limit, len(tree) * total.height_bits() // 8, "the stationary law has at least {} bytes of digits")
    law = {root: fraction(1 / total)}
    for i in others:
        parent, ratio = tree[i]
        law[i] = law[parent] if ratio == 1 else law[parent] * fraction(ratio)
    return [law[i] for i in members.tolist()]


def _solved_law(table: Table, members: np.ndarray, limit: int) -> list[Any]:
    """With π(i) = y(i)·totals[i] and y = 1 on one lump of alike members, the balance of the others fixes y."""
    balance, _, lump_of = lumped(table.laplacian.principal(members).transpose, np.zeros(len(members), object))
    others, outflow = np.arange(1, balance.size), balance.transpose.row(0)
    inflow = np.fromiter((-outflow.get(j, 0) for j in others.tolist()), object)
    [(numerators, denominator)] = table.solve(balance.principal(others), [inflow], limit)
    y = [denominator, *numerators]
    masses = [y[k] * total for k, total in zip(lump_of.tolist(), table.totals[members])]
    return table.quotients(masses, sum(masses))

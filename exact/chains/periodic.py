"""Whether a chain with one closed class ever comes within eps of its stationary law.

With period p, the closed class has p phases, which the chain visits in turn. The distance falls towards the
distance between the uniform law and the law of the phase that the chain ends up in.
"""

from collections import Counter
from fractions import Fraction

from exact.chains.hitting import absorption_probabilities
from exact.chains.powers import Start, every_start, laws_after
from exact.chains.table import Table
from exact.errors import refuse_past


def comes_within(table: Table, law: list[Fraction], eps: Fraction, start: Start | None, limit: int) -> bool:
    """Whether the mixing time is finite, from `start` or from every state."""
    structure, n = table.structure, table.size
    period = int(structure.periods[structure.class_of[structure.closed_classes[0][0]]])
    fair = Fraction(1, period)
    if period == 1 and eps > 0:
        return True
    if start is None and period > 1:
        return eps >= 1 - fair
    if start is None:
        trace = sum(table.step(i).get(i, 0) for i in range(n))  # it is 1 if the other eigenvalues are all 0
        return trace == 1 and all(comes_within(table, law, eps, x, limit) for x in every_start(table, None))
    fates = _fates(table, period, limit)
    shares = [sum((p * fates[i].get(phase, 0) for i, p in start.items()), Fraction(0)) for phase in range(period)]
    floor = sum(abs(share - fair) for share in shares) / 2
    if eps != floor:
        return eps > floor
    # The floor itself is reached only if the transient mass comes to be bound for overfull phases alone, and the
    # law to be stationary on the fair ones. These are linear conditions, so if they ever hold they do after n steps.
    [(numerators, scale)] = laws_after(table, [start], n, limit)
    for i, mass in enumerate(numerators):
        poorest = min(shares[(phase - n) % period] for phase in fates[i])
        if not structure.is_recurrent[i]:
            if mass and poorest <= fair:
                return False
        elif poorest == fair and mass * law[i].denominator != scale * law[i].numerator:
            return False
    return True


def _fates(table: Table, period: int, limit: int) -> list[dict[int, Fraction]]:
    """For each start, the law of the phase less the time, which is constant once the chain is in the closed class."""
    structure = table.structure
    fates = [{int(depth) % period: Fraction(1)} for depth in structure.depths]
    transient = [i for i in range(table.size) if not structure.is_recurrent[i]]
    if period == 1 or not transient:
        return fates
    refuse_past(limit, 200 * len(table.given.values) * period, "following the phases needs about {} bytes")
    # The same chain with a clock: first an absorbing state for each fate, then (transient state, time) pairs.
    first = {i: period * (k + 1) for k, i in enumerate(transient)}
    rows: list[dict[int, int]] = [{phase: 1} for phase in range(period)]
    for i in transient:
        for t in range(1, period + 1):
            row: Counter[int] = Counter()
            for j, weight in table.weights.row(i).items():
                target = first[j] + t % period if j in first else int(structure.depths[j] - t) % period
                row[target] += weight
            rows.append(row)
    chances = absorption_probabilities(Table(rows, range(len(rows))), limit)
    for i in transient:
        fates[i] = {phase: chance[first[i]] for phase, chance in enumerate(chances) if chance[first[i]]}
    return fates

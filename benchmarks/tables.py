"""Exact tests on contingency tables, and how soon a hopeless one is refused. Run: python benchmarks/tables.py"""

import numpy as np
from harness import isolated, report, seconds

import exact
from exact.display import decimal


def random_table(height: int, width: int, total: int) -> np.ndarray:
    """A table with uneven margins, and about as much dependence as a test can just detect."""
    rng = np.random.default_rng([height, width, total])
    law = np.outer(rng.uniform(0.4, 1, height), rng.uniform(0.4, 1, width))
    law *= np.exp(rng.normal(size=law.shape) * min(1, (law.size / total) ** 0.5))
    return rng.multinomial(total, law.ravel() / law.sum()).reshape(height, width)


SIZES = [
    (2, 2, 10**4), (2, 2, 10**6), (2, 3, 10**4), (2, 3, 10**5), (2, 5, 2000), (2, 8, 300), (2, 15, 100), (2, 40, 100),
    (3, 3, 1000), (3, 5, 150), (4, 4, 100), (4, 6, 60), (5, 5, 60), (8, 8, 40), (15, 15, 35),
    (2, 10, 1000), (5, 5, 100), (6, 6, 300), (20, 20, 2000),
]  # fmt: skip
TABLES = {
    "Stanley's Table 3.1": [[12, 11, 6, 7], [10, 8, 10, 9], [6, 13, 5, 11], [3, 5, 2, 2]],
    **{
        f"{height}×{width}, {total:,} observations": random_table(height, width, total)
        for height, width, total in SIZES
    },
}


def measure(name: str, table: np.ndarray) -> tuple[str, float]:
    """The p-value or "refused", and the CPU time with the kernels loaded."""
    test, outcome = getattr(exact, name), []
    test(random_table(4, 4, 40))

    def job() -> None:
        try:
            outcome.append(decimal(test(table).pvalue, 4))
        except exact.LimitError:
            outcome.append("refused")

    time = seconds(job)
    return outcome[0], time


if __name__ == "__main__":
    report("", "Fisher p", "seconds", "GB", "volume p", "seconds", "GB")
    for label, table in TABLES.items():
        runs = [isolated(measure, name, table) for name in ("fisher_test", "volume_test")]
        report(label, *(figure for result, _, memory in runs for figure in (*result, memory)))

"""Published claims about random walks, each recomputed through the public names of `exact` and `numeric`.

`claims` says what an entry is, `verdicts` how its computed value is held against the printed one, and `notation` how
both are shown. `examples` and `inequalities` hold what topics share. Every other module is one of the `TOPICS`.
"""

from exactwalk.catalogue.claims import SOURCES, TOPICS, Claim, Result, select

__all__ = ["SOURCES", "TOPICS", "Claim", "Result", "select"]

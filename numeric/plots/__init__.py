"""Pictures of exact answers, and of draws beside them. They need Matplotlib, which the `plot` extra installs.

Each function draws on `ax`, or on a new figure, and returns the axes.
"""

from numeric.plots.canvas import panels, save
from numeric.plots.chains import distances, graph, growth, spectrum
from numeric.plots.geometry import cdf, polygon
from numeric.plots.laws import draws

__all__ = ["cdf", "distances", "draws", "graph", "growth", "panels", "polygon", "save", "spectrum"]

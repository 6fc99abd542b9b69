"""Vertices, volumes and moments of polytopes and of their lattice points."""

from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np
import sympy

from exact import Polytope, models, verify
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.examples import dikin_triangle, pentagon, pushed, table_block, thin_triangle, truncated_cube


@claim("stanley-ex-1.3.6-1.3.10", "Examples 1.3.6 and 1.3.10", [[(-1, 11), (1, 4), (5, 0), (7, 7), (8, -2)], True])
def pentagon_both_ways() -> Found:
    """The vertices of the hull of seven points in the plane, and that five given inequalities describe it."""
    hull = Polytope.from_points([(-1, 11), (1, 4), (2, 3), (5, 0), (6, 6), (7, 7), (8, -2)])
    return Found([hull.vertices(), hull.facets() == pentagon().facets()], points=hull.count())


@claim("stanley-ex-1.3.8-ray", "Example 1.3.8", "it holds the ray from (4, 4) along (1, -1), or along (1, -2)")
def unbounded_region() -> Found:
    """The region x + 2y ≤ 21, 7x + 2y ≥ 15, 2x + 3y ≥ 10. The text and the figure name different rays.

    Correction: Both rays leave the region. Its rays have the directions from (3, -2) to (2, -1).
    """
    A, b = np.array(pentagon().A[:3]), np.array(pentagon().b[:3])
    lines = [Polytope(A @ [[1], [slope]], b - A @ [4, 4]) for slope in (-1, -2)]
    return Found(
        any(not line.is_bounded for line in lines),
        left_after=[line.maximize([1]).value for line in lines],
        directions=Polytope(A, [0, 0, 0], equations=([[0, 1]], [-2])).vertices(),
    )


@claim("stanley-eq-1.7-sign", "Equation 1.7", "adding c·x ≤ d and -c·x ≤ d gives the face c·x = d")
def face_as_inequalities() -> Found:
    """The side x = 1 of the unit square.

    Correction: The second inequality is -c·x ≤ -d.
    """
    square = models.cube(2)
    printed, corrected = (Polytope([*square.A, [1, 0], [-1, 0]], [*square.b, 1, d]) for d in (1, -1))
    return Found(printed.dimension == 1, area=printed.volume(), vertices_with_minus_d=corrected.vertices())


@claim("stanley-ex-1.3.18", "Example 1.3.18", {"vertices": 8, "edges": 12, "facets": 6})
def cube_faces() -> Found:
    """The faces of the cube."""
    cube = models.cube(3)
    edges = sum(cube.face(i).face(j).dimension == 1 for i, j in combinations(range(len(cube.A)), 2))
    return Found({"vertices": len(cube.vertices()), "edges": edges, "facets": len(cube.facet_rows())})


@claim("stanley-ex-1.3.19", "Example 1.3.19", {"dimension": 6, "facets": 12})
def table_polytope() -> Found:
    """The real 3×4 tables with margins (4, 12, 10) and (7, 7, 6, 6). None of their 12 inequalities is redundant."""
    block = table_block((4, 12, 10), (7, 7, 6, 6))
    shape = {"dimension": block.dimension, "facets": len(block.facet_rows())}
    return Found(shape, vertices=len(block.vertices()), points=block.count(), volume=block.volume())


@claim("stanley-ex-4.2.4-vertices", "Example 4.2.4", [(1, -1), (1, -1), (1, 21)])
def thin_triangle_vertices() -> Found:
    """The vertices of the triangle y ≥ -1, x ≤ 1, y ≤ 11x + 10.

    Correction: The first vertex is (-1, -1), as in Example 4.4.1.
    """
    return Found(thin_triangle().vertices())


@claim("stanley-ex-4.3.5", "Example 4.3.5", 1 / sympy.sqrt(5))
def pyramid_height() -> Found:
    """The height of (1, 1) over the segment from (1, 2) to (3/2, 1)."""
    base = [(1, 2), ("3/2", 1)]
    return Found(2 * Polytope.from_points([*base, (1, 1)]).volume() / Polytope.from_points(base).volume("euclidean"))


_AREAS = {"areas": ["109/2", "51461/850", "57/2", "1323/38"], "ratios": ["1.11087", "1.22161"]}


@claim("stanley-ex-4.3.10", "Example 4.3.10", _AREAS)
def pushed_pentagon() -> Found:
    """The pentagon, and its pyramid from (1, 4), before and after 9x + y ≤ 70 is pushed to 76. The pyramid dilates."""
    pyramid, scale = pentagon().pyramid(4, (1, 4)), Fraction(76 - 13, 70 - 13)
    areas = [P.volume() for P in (pentagon(), pentagon(76), pyramid, pyramid.image([[scale, 0], [0, scale]]))]
    return Found({"areas": areas, "ratios": [areas[1] / areas[0], areas[3] / areas[2]]})


@claim("stanley-thm-4.3.9", "Theorem 4.3.9", "the volume grows by no larger a factor than the pyramid over the facet")
def pyramid_bound() -> Found:
    """Push x ≤ 2 by δ in the polygon x, y ≥ 0, x + y ≤ 4, x ≤ 2, with pyramids from the origin. A case is δ.

    Correction: The second pyramid must be a dilate of the first, whatever the new facet is, so the factor is at
    most (1 + δ/(b - a·x₀))ⁿ. At δ = 1 the area grows by 5/4, while the pyramid shrinks to 3/4.
    """
    polygon = Polytope([[1, 0], [-1, 0], [0, -1], [1, 1]], [2, 0, 0, 4])

    def growth(delta: Any) -> list[Fraction]:
        larger = pushed(polygon, [delta, 0, 0, 0])
        pyramids = [P.pyramid(0, (0, 0)).volume() for P in (polygon, larger)]
        return [larger.volume() / polygon.volume(), pyramids[1] / pyramids[0]]

    def dilate_bounds(P: Polytope) -> bool:
        return all(
            pushed(P, np.eye(len(P.b), dtype=int)[i].tolist()).volume() <= P.volume() * (1 + 1 / slack) ** 2
            for i, x in product(range(len(P.b)), P.vertices())
            if (slack := P.b[i] - sum(a * y for a, y in zip(P.A[i], x)))
        )

    search = verify(lambda delta: growth(delta)[0] <= growth(delta)[1], [Fraction(k, 4) for k in range(8)])
    corrected = verify(dilate_bounds, [polygon, pentagon(), *models.lattice_polytopes(2, 1)])
    return Found(search, corrected=corrected, factors_at_1=growth(1))


@claim("stanley-ex-4.5.2-vertices", "Example 4.5.2", [(-2, -1), (3, -3), (3, 3)])
def dikin_triangle_vertices() -> Found:
    """The vertices of the triangle x ≤ 3, 5y - 4x ≤ 3, 2x + 5y ≥ -9."""
    return Found(dikin_triangle().vertices())


_MOMENTS = {"mean": ["4/3", "-1/3"], "covariance": [["25/18", "5/18"], ["5/18", "14/9"]]}


@claim("stanley-sec-4.7.3-moments", "Section 4.7.3", _MOMENTS)
def triangle_moments() -> Found:
    """The uniform law on the triangle of Example 4.5.2."""
    triangle = dikin_triangle()
    return Found({"mean": triangle.mean(), "covariance": triangle.covariance()}, area=triangle.volume())


@claim("stanley-ex-4.7.1-mean", "Example 4.7.1", ["1.655814", "-1.655814", 0])
def truncated_cube_mean() -> Found:
    """The mean of the integer points with |xᵢ| ≤ 10 and -2 ≤ x₁ - x₂ ≤ 10 in three dimensions."""
    points = truncated_cube().lattice_points()
    return Found(points.mean(), points=points.count())


@claim("stanley-ex-4.7.1-covariance", "Example 4.7.1", ["28.44598", "21.93728", "36.67479"])
def truncated_cube_covariance() -> Found:
    """Var x₁, Cov(x₁, x₂) and Var x₃ over the integer points of the truncated cube.

    Correction: The covariances of the uniform law are 28.43968, 21.93242 and 36.66667. The printed ones divide by
    N - 1 in place of N = 4515.
    """
    points = truncated_cube().lattice_points()
    entries, n = [points.covariance()[i][j] for i, j in ((0, 0), (0, 1), (2, 2))], points.count()
    return Found(entries, as_for_a_sample=[x * n / (n - 1) for x in entries])


@claim("stanley-ex-4.7.2-moments", "Example 4.7.2", "(10, 6, 9, 7, 9, 1) is one of them")
def table_moments() -> Found:
    """The upper-left blocks of the 3×4 tables with margins (33, 27, 21) and (22, 18, 19, 22)."""
    points = table_block().lattice_points()
    return Found(
        (10, 6, 9, 7, 9, 1) in points, points=points.count(), mean=points.mean(), covariance=points.covariance()
    )

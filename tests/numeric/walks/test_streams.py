import numpy as np
from scipy import stats

from exact.jit import kernel
from numeric.walks.streams import below, normal, uniform, word


@kernel
def fill(stream, bound, uniforms, normals, integers):
    for i in range(len(uniforms)):
        uniforms[i], normals[i], integers[i] = uniform(stream), normal(stream), below(stream, bound)


def draws(run, size, bound):
    arrays = np.empty(size), np.empty(size), np.empty(size, np.int64)
    run(np.array([7]), bound, *arrays)
    return arrays


def test_the_words_are_splitmix64():
    stream = np.array([1234567])
    assert [word(stream) % 2**64 for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def test_compiled_and_interpreted_streams_agree():
    for compiled, interpreted in zip(draws(fill, 2000, 10), draws(fill.interpreted, 2000, 10)):
        assert np.array_equal(compiled, interpreted)


def test_each_law():
    bound = 3 * 2**60  # without rejection, a third of the residues modulo 3 would be too rare
    uniforms, normals, integers = draws(fill, 1_000_000, bound)
    edges = np.r_[-np.inf, np.linspace(-4, 4, 81), np.inf]
    assert stats.chisquare(np.histogram(normals, edges)[0], 1e6 * np.diff(stats.norm.cdf(edges))).pvalue > 1e-4
    for cells in (uniforms * 100).astype(int), integers % 3, integers // 2**58:
        assert stats.chisquare(np.bincount(cells)).pvalue > 1e-4

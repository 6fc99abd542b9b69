"""Walks for the uniform law on a polytope.

`bodies` puts it into floats and `shaping` makes it round. `steps` has the kernels, `walks` what surrounds each, and
`methods` the options and the choice among them.
"""

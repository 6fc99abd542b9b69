"""Sums of uniforms, and the enlarged polytope on which sampling and rounding is fair (Stanley, 2019, Chapter 4)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

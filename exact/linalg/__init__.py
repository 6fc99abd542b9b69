"""Exact linear algebra over the integers, the rationals and prime fields."""

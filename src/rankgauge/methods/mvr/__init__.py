"""Minimum-violations ranking: `mvr` takes rankings, and `solve` takes a plain table of wins."""

from rankgauge.methods.mvr.method import mvr
from rankgauge.methods.mvr.solver import Solution, solve

__all__ = ["Solution", "mvr", "solve"]

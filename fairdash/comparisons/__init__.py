"""Comparisons of two groups: the one record, and the one place where it is read from the figures."""

from fairdash.comparisons.record import Comparison, Measured, Side

__all__ = ["Comparison", "Measured", "Side"]

"""The one neighbour search. Importing it loads Numba, so import it inside the function that needs it."""

from fairdash.stats.individuals.neighbours.exact import nearest_in_other_group

__all__ = ["nearest_in_other_group"]

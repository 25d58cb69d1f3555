"""Compiling every kernel before anyone needs it."""

import threading
from importlib import import_module

import numpy as np


def compile_kernels() -> None:
    """Run each compiled loop on a few made-up rows, which compiles it or loads it from the disk."""
    from fairdash.progress import ignore_progress
    from fairdash.stats.individuals.neighbours.approximate import approx_dist
    from fairdash.stats.individuals.neighbours.dense import search_by_products
    from fairdash.stats.individuals.neighbours.exact import nearest_in_other_group
    from fairdash.stats.individuals.neighbours.points import Points
    from fairdash.stats.individuals.neighbours.relabelled import mean_distances
    from fairdash.stats.scores.protected_share.estimate import ShareEstimate
    from fairdash.stats.scores.protected_share.forest import forest_share
    from fairdash.stats.scores.protected_share.people import People

    numbers, groups = np.random.default_rng(0).random((120, 2)), np.repeat(np.arange(3, dtype=np.int32), 40)
    nearest_in_other_group(numbers, groups[:, None], groups)
    people = People(numbers[:, 0], [groups], [numbers[:, 1]], seed=0)
    ShareEstimate(people)
    forest_share(people)
    points = Points.of(numbers, groups[:, None])
    search_by_products(points, groups, ignore_progress)
    approx_dist(points, groups, 1, None, 0, ignore_progress)
    mean_distances(points, groups[None], groups[None] % 2)


def warm_up(*libraries: str) -> None:
    """Import what the measures would import on first use, and any further libraries, and then load the kernels."""
    for library in ("scipy.optimize", "scipy.interpolate", *libraries):
        import_module(library)
    compile_kernels()


def compile_in_background() -> None:
    """For a server, as it starts: its first visitor is then still choosing a file while this goes on."""
    threading.Thread(target=warm_up, args=("matplotlib.ticker",), name="compile kernels", daemon=True).start()

"""The people whom a figure is about, in an order that depends only on what their rows hold."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import UndefinedError
from fairdash.stats.scores.protected_share.design import Column, EncodedRows, Encoder, Standardiser, is_category
from fairdash.stats.scores.protected_share.units import FOLDS, Units

MIN_ROWS = 50
MAX_FITTED_ROWS = 40_000


def _mix(state: NDArray[np.uint64], column: Column) -> NDArray[np.uint64]:
    state = (state ^ (column + 0.0).astype(float).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return state ^ (state >> np.uint64(29))


def _is_known(column: Column) -> Column:
    return column >= 0 if is_category(column) else np.isfinite(column)


def _bends(attributes: Sequence[Column], rows: IntArray) -> list[Column]:
    """Columns with which a linear model can follow a curve in a number, or a combination of groups."""
    bends = [
        np.maximum(column, knot)
        for column in attributes
        if not is_category(column)
        for knot in np.quantile(column[rows], [0.25, 0.5, 0.75], method="lower")
    ]
    categories = [column for column in attributes if is_category(column)]
    if len(categories) > 1:
        cells = np.zeros(len(categories[0]), np.int64)
        for column in categories:
            cells = np.unique(cells * (int(column.max()) + 2) + column, return_inverse=True)[1]
        bends.append(cells)
    return bends


class People:
    """The rows with a score and known attributes, and the seeded sample of them that models are fitted to.

    The sample's order and the numbering of levels follow from the cells' values, so sorting the file or renaming its
    groups leaves the folds as they were. `score`, `attributes` and `features` are the sample's, the score standardised.
    """

    def __init__(
        self,
        score: FloatArray,
        attributes: Sequence[Column],
        features: Sequence[Column],
        seed: int,
        clusters: IntArray | None = None,
    ) -> None:
        self.seed, self.all_scores = seed, score
        self._all_attributes, self._clusters = attributes, clusters
        self.rows = np.flatnonzero(np.all([_is_known(column) for column in (score, *attributes)], axis=0))
        if len(self.rows) < MIN_ROWS:
            raise UndefinedError(
                f"Needs at least {MIN_ROWS} people with a score and a known group, and has {len(self.rows)}."
            )
        self._given = [*attributes, *(features or _bends(attributes, self.rows))]
        self._attribute_count = len(self._given) - len(features)
        self._numbering: dict[int, IntArray] = {}
        self.sample, self.units = self._draw(clusters)
        self.attributes, self.features = self.columns(self.sample)
        sampled = score[self.sample]
        if sampled.min() == sampled.max():
            raise UndefinedError("Everyone has the same score, so there is no variation to explain.")
        if all(attribute.min() == attribute.max() for attribute in self.attributes):
            raise UndefinedError("Everyone with a score is in the same group.")
        self.score = Standardiser.of(sampled)(sampled)

    def without_features(self) -> People:
        """The same people, in a sample and folds that the features have no part in drawing."""
        return People(self.all_scores, self._all_attributes, [], self.seed, self._clusters)

    def _draw(self, clusters: IntArray | None) -> tuple[IntArray, Units]:
        start = _mix(np.zeros(len(self.rows), np.uint64), self.all_scores[self.rows])
        of_features = self._fingerprints(start, range(self._attribute_count, len(self._given)))
        of_all = self._fingerprints(of_features, range(self._attribute_count))
        # The attributes only break ties, so that one attribute and several draw the same people, and can share fits.
        keys = of_features << np.uint64(16) | of_all >> np.uint64(48)
        random = np.random.default_rng(self.seed)
        places = random.choice(len(keys), min(MAX_FITTED_ROWS, len(keys)), replace=False)
        if clusters is None:
            drawn = np.argsort(keys)[places]
            return self.rows[drawn], Units.single_rows(len(drawn))
        # Identical rows of different clusters must fall alike in any order of the file, so their clusters sort them.
        codes = clusters[self.rows]
        of_cluster = np.bincount(codes, (of_features >> np.uint64(40)).astype(float))
        drawn = np.lexsort((keys, of_cluster[codes], of_features))[places]
        _, first_seen, cluster = np.unique(codes[drawn], return_index=True, return_inverse=True)
        if len(first_seen) < FOLDS:
            raise UndefinedError(f"Needs people with a score and a known group in at least {FOLDS} clusters.")
        unit = random.permutation(len(first_seen))[np.argsort(np.argsort(first_seen))][cluster]
        together = np.argsort(unit, kind="stable")
        return self.rows[drawn[together]], Units(unit[together])

    def _fingerprints(self, fingerprints: NDArray[np.uint64], indices: range) -> NDArray[np.uint64]:
        """Each row's hash, taking in these columns. On the way, levels are numbered from the commonest."""
        for index in indices:
            if not is_category(self._given[index]):
                fingerprints = _mix(fingerprints, self._given[index][self.rows])
        for index in indices:
            if is_category(self._given[index]):
                codes = self._given[index][self.rows]
                # Few enough bits for their sum to be exact, whatever order it is taken in.
                tie_break = np.bincount(codes, (fingerprints >> np.uint64(40)).astype(float))
                self._numbering[index] = np.argsort(np.lexsort((tie_break, -np.bincount(codes)))).astype(np.int32)
                fingerprints = _mix(fingerprints, self._numbering[index][codes])
        return fingerprints

    @cached_property
    def encoder(self) -> Encoder:
        """Of the features."""
        return Encoder(self.features)

    @cached_property
    def design(self) -> EncodedRows:
        return self.encoder(self.features)

    def digest(self, attribute: Column) -> bytes:
        """Equal for two samples in which a search for the attribute's proxies would come out the same."""
        digest = hashlib.sha256()
        for column in (attribute, self.units.of_row, *self.features):
            digest.update(np.ascontiguousarray(column).data)
        return digest.digest()

    def columns(self, rows: IntArray) -> tuple[list[Column], list[Column]]:
        """The attributes and the features of any of `rows`."""
        columns = [
            self._numbering[index][column[rows]] if index in self._numbering else column[rows]
            for index, column in enumerate(self._given)
        ]
        return columns[: self._attribute_count], columns[self._attribute_count :]

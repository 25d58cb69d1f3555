"""The gated estimator of R²_prot: its ladder and the residualised score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray, IntArray
from fairdash.progress import Progress, ignore_progress, part_of
from fairdash.stats.runtime.threads import map_on_all_cores
from fairdash.stats.scores.protected_share.design import Column, Encoder, Standardiser, encode, is_category
from fairdash.stats.scores.protected_share.learner import CrossFit, Learner
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.proxies import Proxy, attribute_target, directions_that_hold
from fairdash.stats.scores.protected_share.search import ProxySearch
from fairdash.stats.scores.protected_share.trees import Boosting
from fairdash.stats.scores.protected_share.units import FOLDS, Units

DIRECTION_HOLDS_AT_Z = 3.0
_CEILING_TREES = Boosting(depth=4, rate=0.3, most_rounds=150)
_ROWS_FOR_FEWER_FOLDS = 10_000
_PROXY_BINS = 128
_ROWS_PER_CHUNK = 25_000


@dataclass(frozen=True)
class Share:
    """A share of the score's variance, with its 95% interval or its plausible range where it has one."""

    value: float
    low: float | None = None
    high: float | None = None

    def at_least(self, floor: Share) -> Share:
        """A rung of the ladder knows all that the one below does, so a lower reading is the learner's shortfall."""
        if self.value >= floor.value:
            return self
        return Share(floor.value, self.low, None if self.high is None else max(self.high, floor.high or floor.value))


def explained(score: FloatArray, prediction: FloatArray, units: Units) -> Share:
    """R² of the score on a prediction by least squares, a negative slope counting as 0.

    The interval is the delta method's for the correlation, squared; it takes the prediction as given.
    """
    x, y = Standardiser.of(prediction)(prediction), Standardiser.of(score)(score)
    correlation = (x * y).mean()
    margin = units.margin(x * y - correlation * (x**2 + y**2) / 2)
    correlation = max(correlation, 0.0)
    return Share(*(np.clip([correlation, correlation - margin, correlation + margin], 0, 1) ** 2).tolist())


@dataclass(frozen=True)
class Explanation:
    """g: the score as predicted from the attributes and any proxies."""

    encoder: Encoder
    fit: CrossFit
    share: Share

    @classmethod
    def of(cls, people: People, proxies: Sequence[Column], *, and_everybody: bool = True) -> Explanation:
        columns = [*people.attributes, *proxies]
        encoder = Encoder(columns, _PROXY_BINS)
        learner = Learner(encoder(columns), Target(people.score), people.units, and_everybody=and_everybody)
        fit = learner.linear()
        # One category's means are all there is to learn from it, and without features `People` supplies the bends.
        if people.features and (len(columns) > 1 or not is_category(columns[0])):
            fit = learner.boosted(fit, Boosting(), ignore_progress)
        return cls(encoder, fit, explained(people.score, fit.held_out[0], people.units))


class ShareEstimate:
    """Fits the direct share and the share with proxies. The slower figures are methods.

    `searched` holds the searches of earlier estimates, which are used again where they would come out the same.
    """

    def __init__(
        self, people: People, progress: Progress = ignore_progress, searched: dict[bytes, ProxySearch] | None = None
    ) -> None:
        self.people = people
        self.searches = self._search({} if searched is None else searched, lambda done: progress(0.8 * done))
        self.guesses = [search.best for search in self.searches if search.found]
        self.directions = directions_that_hold(self.guesses, people.units, DIRECTION_HOLDS_AT_Z)
        progress(0.8)
        alone = people.without_features() if people.features else people
        self.direct = self.with_proxies = Explanation.of(alone, [], and_everybody=False).share
        if self.proxy_found:
            progress(0.9)
            self._proxy = Proxy.of(self.guesses, people.design, self.directions)
            self._explanation = Explanation.of(people, self._proxy(people.design))
            self.with_proxies = self._explanation.share.at_least(self.direct)
        else:
            self._explanation = Explanation.of(people, [])

    def _search(self, searched: dict[bytes, ProxySearch], progress: Progress) -> list[ProxySearch]:
        people, searches = self.people, []
        for index, attribute in enumerate(people.attributes if people.features else []):
            if target := attribute_target(attribute):
                if (digest := people.digest(attribute)) not in searched:
                    searched[digest] = ProxySearch.run(people, target, part_of(progress, index, len(people.attributes)))
                searches.append(searched[digest])
        return searches

    @property
    def proxy_found(self) -> bool:
        return bool(self.guesses)

    @property
    def may_hide_proxies(self) -> bool:
        """Whether there are features, and they could not be searched or the search could not rule a proxy out."""
        could_not_search = bool(self.people.features) and not self.searches
        return could_not_search or any(search.is_inconclusive for search in self.searches)

    def ceiling(self, progress: Progress = ignore_progress) -> Share:
        """The share that the attributes and all the features explain."""
        people = self.people
        if not people.features:
            return self.direct
        design = encode([*people.attributes, *people.features])
        folds = FOLDS if len(design) < _ROWS_FOR_FEWER_FOLDS else 3
        learner = Learner(design, Target(people.score), people.units, folds, and_everybody=False)
        fit = learner.boosted(learner.linear(), _CEILING_TREES, progress)
        return explained(people.score, fit.held_out[0], people.units).at_least(self.with_proxies)

    def _protected_part(self, rows: IntArray) -> FloatArray:
        columns, features = self.people.columns(rows)
        if self.proxy_found:
            columns += self._proxy(self.people.encoder(features))
        return self._explanation.fit.models[-1].margins(self._explanation.encoder(columns))[0]

    def residuals(self, progress: Progress = ignore_progress) -> FloatArray:
        """Every row's least-squares residual, shifted back to the score's mean; NaN for a row that was left out.

        One model serves all rows, not one per fold, so that people alike in every respect get the same residual.
        """
        people = self.people
        score = people.all_scores[people.rows]
        protected: FloatArray = np.zeros(len(score))
        if self.with_proxies.value:
            chunks = np.array_split(people.rows, 1 + len(score) // _ROWS_PER_CHUNK)
            protected = np.concatenate(map_on_all_cores(self._protected_part, chunks, progress))
        protected, scale = Standardiser.of(protected)(protected), Standardiser.of(score)
        slope = max((protected * scale(score)).mean(), 0.0)
        residuals = np.full(len(people.all_scores), np.nan)
        residuals[people.rows] = score - slope * scale.deviation * scale.unit * protected
        return residuals

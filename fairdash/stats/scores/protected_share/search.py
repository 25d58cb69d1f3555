"""The search for one attribute's proxies: several learners guess it from the features, and held-out people judge."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.progress import Progress
from fairdash.stats.scores.protected_share.design import EncodedRows, take
from fairdash.stats.scores.protected_share.learner import Learner
from fairdash.stats.scores.protected_share.linear import Target
from fairdash.stats.scores.protected_share.people import People
from fairdash.stats.scores.protected_share.proxies import Guess
from fairdash.stats.scores.protected_share.trees import Boosting
from fairdash.stats.scores.protected_share.units import Units

PROXY_HOLDS_AT_Z = 2.5
PROXY_HINTED_AT_Z = 1.0
RIVAL_LOSES_AT_Z = 2.0
_SIGN_AT_Z = 0.0
"""A guess made of noise nearly always does worse than none on held-out people, so any gain is a sign of a proxy."""
_INFORMATION_TO_RULE_OUT = 300
"""That of 1,200 people in two equal groups. With fewer, even a proxy whose AUC is 0.6 often leaves no sign."""
_ROWS_FOR_RELIANCE = 8_000


@dataclass(frozen=True)
class ProxySearch:
    best: Guess
    """The guess with the least held-out loss."""
    rivals: tuple[Guess, ...]
    """Those that are not clearly worse."""
    units: Units

    @classmethod
    def run(cls, people: People, target: Target, progress: Progress) -> ProxySearch:
        progress(0.0)
        design, units = people.design, people.units
        learner = Learner(design, target, units)
        linear = learner.linear()
        fits = [learner.one_category()] if design.is_category.any() else []
        fits += [learner.one_tree(), linear]
        if (boosted := learner.boosted(linear, Boosting(), progress)) is not linear:
            fits.append(boosted)
        ranked = sorted(fits, key=lambda fit: fit.loss.mean())
        close = [fit for fit in ranked if units.gain_z(fit.loss, ranked[0].loss) < RIVAL_LOSES_AT_Z]
        best, *rivals = (Guess.of(target, fit, design, units) for fit in close)
        return cls(best, tuple(rival for rival in rivals if rival.z > PROXY_HINTED_AT_Z), units)

    @property
    def found(self) -> bool:
        return self.best.z > PROXY_HOLDS_AT_Z

    @property
    def is_inconclusive(self) -> bool:
        """No proxy passed the gate, but there are signs of one, or too few people to say that there is none."""
        target = self.best.target
        outside_largest = min(0.5, 1 - target.class_shares().max()) if target.classes else 0.5
        information = self.units.count * outside_largest * (1 - outside_largest)
        return not self.found and (self.best.z > _SIGN_AT_Z or information < _INFORMATION_TO_RULE_OUT)

    def reliance(self, people: People, progress: Progress) -> tuple[FloatArray, FloatArray]:
        """Per feature, the rise in held-out loss when its values are shuffled among people, and that rise's z."""
        folds = people.units.folds()
        rows = people.units.spread(_ROWS_FOR_RELIANCE)
        parts = [slice(*rows.searchsorted([fold.start, fold.stop])) for fold in folds]
        features, target, units = take(people.features, rows), self.best.target.take(rows), people.units.take(rows)
        others = np.random.default_rng(people.seed).permutation(len(rows))

        def loss(design: EncodedRows) -> FloatArray:
            models = zip(self.best.fit.models, parts, strict=False)
            return target.loss(np.hstack([model.margins(design.take(part)) for model, part in models]))

        intact = self.best.fit.loss[rows]
        rise, z = np.zeros((2, len(features)))
        for index, feature in enumerate(features):
            progress(index / len(features))
            without = loss(people.encoder([*features[:index], feature[others], *features[index + 1 :]]))
            rise[index], z[index] = (without - intact).mean(), units.gain_z(without, intact)
        return rise, z

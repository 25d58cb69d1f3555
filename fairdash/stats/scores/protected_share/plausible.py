"""The plausible range of the share with proxies.

On real features the choice of h matters more than sampling error, so the range spans every account of the attribute
that the data cannot tell from the best, each with an allowance for its own error.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.progress import Progress, ignore_progress
from fairdash.stats.scores.protected_share.estimate import DIRECTION_HOLDS_AT_Z, Explanation, Share, ShareEstimate
from fairdash.stats.scores.protected_share.proxies import Guess, Proxy, directions_that_hold
from fairdash.stats.scores.protected_share.search import PROXY_HINTED_AT_Z

# Chosen on known answers, as docs/methods/protected-share.md describes.
BIAS_ALLOWANCE = 0.11
BIAS_POWER = 0.2
UNSEEN_ALLOWANCE = 4.0
RIVAL_MARGIN = 0.5
"""A rival's distance from the best account is itself a sample of the error, so it needs less margin of its own."""


@dataclass(frozen=True)
class Reading:
    """The share by one account of the attributes, and the sources of its error.

    `tilt` and `noise` are 0 where h only sorts people into cells, which noise in its values does not move.
    """

    value: float
    sampling: float
    """Half the width of its 95% interval, were h known."""
    tilt: float
    """Its standard error from h leaning, by chance, towards or away from the rest of the score."""
    noise: float
    """The part of h's variance that is noise, which biases the share either way."""
    unseen: float
    """How much more a barely detected proxy may explain by the parts of it that went undetected."""

    def span(self, scale: float) -> tuple[float, float]:
        bias = BIAS_ALLOWANCE * self.noise**BIAS_POWER
        margin = scale * float(np.linalg.norm([self.sampling, self.tilt, bias]))
        return self.value - margin, self.value + float(np.hypot(margin, self.unseen))


def _accounts(estimate: ShareEstimate) -> Iterator[tuple[Sequence[Guess], int]]:
    """Guesses and how many directions of them: the estimate's own, then with one doubtful choice made otherwise."""
    guesses, units = estimate.guesses, estimate.people.units
    yield guesses, estimate.directions
    if (more := directions_that_hold(guesses, units, PROXY_HINTED_AT_Z)) > estimate.directions:
        yield guesses, more
    for index, search in enumerate(search for search in estimate.searches if search.found):
        for rival in search.rivals:
            others = [*guesses[:index], rival, *guesses[index + 1 :]]
            yield others, directions_that_hold(others, units, DIRECTION_HOLDS_AT_Z)


def readings(estimate: ShareEstimate, ceiling: float, progress: Progress = ignore_progress) -> Iterator[Reading]:
    people, share = estimate.people, estimate.with_proxies
    accounts = list(_accounts(estimate))
    faintest = min(guess.z for guess in estimate.guesses)
    for index, (guesses, directions) in enumerate(accounts):
        progress(index / len(accounts))
        if index:
            proxies = Proxy.of(guesses, people.design, directions)(people.design)
            share = Explanation.of(people, proxies, and_everybody=False).share
        assert share.low is not None and share.high is not None
        smooth = [guess for guess in guesses if not guess.has_few_values]
        headroom = max(ceiling - share.value, 0)
        # A fitted direction is off by about 1/(2z) radians, and the share is the ceiling times a squared cosine.
        slope = np.sqrt(share.value * headroom)
        yield Reading(
            value=share.value,
            sampling=(share.high - share.low) / 2,
            tilt=slope * float(np.linalg.norm([1 / guess.z for guess in smooth])),
            noise=max((guess.noise for guess in smooth), default=0.0),
            unseen=UNSEEN_ALLOWANCE * headroom / faintest**2,
        )


def plausible_range(estimate: ShareEstimate, ceiling: Share, progress: Progress = ignore_progress) -> Share:
    """The share with proxies, and its range within the rungs below and above it."""
    direct, value = estimate.direct, estimate.with_proxies.value
    assert direct.low is not None and direct.high is not None and ceiling.high is not None
    low, high = direct.low, direct.high
    if estimate.proxy_found:
        best, *rivals = readings(estimate, ceiling.value, progress)
        lows, highs = zip(best.span(1), *(rival.span(RIVAL_MARGIN) for rival in rivals), strict=True)
        low, high = max(low, min(lows)), max(high, *highs)
    if estimate.may_hide_proxies:
        high = 1.0
    return Share(value, low, min(high, max(ceiling.high, direct.high)))

"""Each group's gap from the reference in a fitted regression, with a test that holds its level in small groups."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.inference.robust import t_test
from fairdash.stats.like_with_like.regression.fit import Figure, Fit, StandardErrors
from fairdash.stats.like_with_like.regression.logit import log_likelihood

# With this much information in both groups, the normal curve is close enough for a logit's coefficient.
_AMPLE_INFORMATION = 200
# Past this standard error in log odds, a symmetric interval for a difference in rates is too short on one side.
_LARGE_STANDARD_ERROR = 0.3


@dataclass(frozen=True)
class FittedGap:
    difference: Figure
    """In the response's unit. For a logit, the mean change in probability over the group's own people."""
    log_odds: Figure | None = None
    over_everyone: float | None = None
    is_penalised: bool = False


def group_gap(fit: Fit, group: int) -> FittedGap | None:
    """None where the other terms tell the group from the reference exactly."""
    term = fit.matrix.group_terms.get(group)
    if term is None or fit.rank.aliased[term] or fit.has_separation[term]:
        return None
    errors = fit.errors_of_term(term)
    value = float(fit.coefficients[term])
    if not fit.sample.is_logit:
        return FittedGap(errors.around(value if abs(value) > fit.rounding else 0.0))
    log_odds = errors.around(value)
    if (pooled_p := _pooled_p(fit, group, errors)) is not None:
        log_odds = _with_p_value(log_odds, max(pooled_p, float(t_test(value, errors.robust, errors.robust_freedom))))
    return FittedGap(
        difference=_over_own_people(fit, group, log_odds),
        log_odds=log_odds,
        over_everyone=_over_everyone(fit, value),
        is_penalised=bool(fit.penalised[term]),
    )


def _over_everyone(fit: Fit, log_odds: float) -> float:
    odds_against, masses = fit.odds_against_as_reference, fit.sample.masses
    return float(masses @ (1 / (1 + odds_against * np.exp(-log_odds)) - 1 / (1 + odds_against)) / masses.sum())


def _with_p_value(figure: Figure, p: float) -> Figure:
    """The figure with another test's p-value. Where that and the interval disagree about 0, the more cautious wins."""
    holds_zero = figure.low <= 0 <= figure.high
    if holds_zero:
        return replace(figure, p=p if p >= ALPHA else max(figure.p, ALPHA))
    if p < ALPHA:
        return replace(figure, p=p)
    far_end = figure.value * (1 - special.ndtri(ALPHA / 2) / special.ndtri(min(p, 0.99) / 2))
    return replace(figure, low=min(figure.low, far_end), high=max(figure.high, far_end), p=p)


def _pooled_p(fit: Fit, group: int, errors: StandardErrors) -> float | None:
    """Tests the group against the reference as if both had one intercept. None where there is no need.

    The score test is too ready to find a rare result common, and the likelihood ratio to find it absent, so both must
    pass. They take the other coefficients as known, and are then scaled for those, the weights and the clusters.
    """
    from scipy import optimize

    sample, term = fit.sample, fit.matrix.group_terms[group]
    information = fit.group_information
    own_information = information[group] + fit.penalty_information[term]
    if min(own_information, information[sample.groups.reference]) > _AMPLE_INFORMATION:
        return None
    design_effect = errors.pooled**2 / (1 / own_information + 1 / information[sample.groups.reference])
    rows = np.concatenate([sample.groups.members[each] for each in (group, sample.groups.reference)])
    response, masses, index = sample.response[rows], sample.masses[rows], fit.index[rows]
    if response.min() == response.max():
        return 1.0
    is_own = sample.groups.codes[rows] == group
    offset = index - fit.coefficients[term] * is_own
    bracket = abs(fit.coefficients[term]) + 30
    shift = optimize.brentq(lambda by: masses @ (response - special.expit(offset + by)), -bracket, bracket, xtol=1e-8)
    chances = special.expit(offset + shift)
    variances = np.bincount(is_own, masses * chances * (1 - chances))
    if not variances.all():
        return 1.0
    score = (masses @ ((response - chances) * is_own)) ** 2 * np.sum(1 / variances)
    likelihood_ratio = 2 * (log_likelihood(response, masses, index) - log_likelihood(response, masses, offset + shift))
    return float(special.chdtrc(1, max(min(score, likelihood_ratio), 0) / design_effect))


def _over_own_people(fit: Fit, group: int, log_odds: Figure) -> Figure:
    sample, term = fit.sample, fit.matrix.group_terms[group]
    own = sample.groups.members[group]
    shares = sample.masses[own] / sample.masses[own].sum()
    as_reference = fit.index[own] - log_odds.value
    chance_as_reference = special.expit(as_reference)
    slope_as_reference = chance_as_reference * (1 - chance_as_reference)
    slopes = np.zeros(len(fit.index))
    slopes[own] = shares * (fit.variances[own] - slope_as_reference)
    errors = fit.errors_of_mean(slopes, term, extra_slope=shares @ slope_as_reference)
    figure = errors.around(float(shares @ (fit.fitted[own] - chance_as_reference)))
    if log_odds.se > _LARGE_STANDARD_ERROR:
        ends = log_odds.low, log_odds.high
        low, high = (shares @ (special.expit(as_reference + end) - chance_as_reference) for end in ends)
        figure = replace(figure, low=min(figure.low, low), high=max(figure.high, high))
    # One comparison has one test, so the interval takes the odds ratio's side of 0.
    if log_odds.p < ALPHA and figure.low <= 0 <= figure.high:
        near_end = figure.value * min(log_odds.low / log_odds.value, log_odds.high / log_odds.value)
        figure = replace(figure, low=near_end) if figure.value > 0 else replace(figure, high=near_end)
    figure = _with_p_value(figure, log_odds.p)
    return replace(figure, low=max(figure.low, -1), high=min(figure.high, 1))

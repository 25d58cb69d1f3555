"""Gaps in how often groups get the decision, and in how often it is wrong."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence
from fairdash.findings.gaps.rate_gaps import RateWords, decision_words, rate_evidence
from fairdash.metrics.base import Result
from fairdash.metrics.privacy import is_withheld
from fairdash.plan import Plan
from fairdash.plan.wording import words

# An intersection's gap must pass the sum of its attributes' own gaps by this much to be a new fact.
_BEYOND_THE_PARTS = 0.05
# With the comparisons against the reference at 1 each, those against the best take a third of the whole.
_SHARE_AGAINST_BEST = 0.5
_SCORES_BETTER = RateWords(
    high_is_good=True, verb="scores better than the median", other_verb="scores no better than the median"
)


def has_decision(plan: Plan) -> bool:
    return plan.decision is not None or (plan.score is not None and plan.score.cutoff is not None)


def has_error_rates(plan: Plan) -> bool:
    return has_decision(plan) and plan.outcome is not None and plan.outcome.kind != "numeric"


def _comparisons(
    figures: Figures, grouping: Grouping, rate: str, said: RateWords, rank: int = 0
) -> Iterator[Evidence | Result]:
    """Each group against the reference, and against the best-treated group."""
    against_reference = figures.select("rate_difference", rate, grouping.name)
    for row in against_reference:
        yield rate_evidence(figures, row, said, rank=rank)
    groups = sum(size > 0 for size in grouping.sizes)
    if against_reference and groups <= 2:
        return
    for row in figures.select("gap_to_best", rate, grouping.name):
        if row.low is not None or is_withheld(row):
            # The best is known only afterwards, so these answer for every pair that there is.
            yield rate_evidence(
                figures, row, said, rank=rank, share=_SHARE_AGAINST_BEST, picked_from=max(groups / 2, 1)
            )


def _decisions(figures: Figures) -> Iterator[Evidence | Result]:
    said = decision_words(figures.plan)
    for grouping in figures.input.groupings:
        for found in _comparisons(figures, grouping, "positive_rate", said):
            if grouping.parts and isinstance(found, Evidence) and found.picked_from == 1:
                found = replace(found, beyond_its_parts=_is_beyond_its_parts(figures, grouping, found))
            yield found


def _is_beyond_its_parts(figures: Figures, grouping: Grouping, found: Evidence) -> bool:
    parts = [figures.grouping(name) for name in grouping.parts]
    shape = [len(part.groups) for part in parts]
    own, other = (np.unravel_index(grouping.groups.index(str(row.group)), shape) for row in found.quoted[:2])
    expected = 0.0
    for part, *places in zip(parts, own, other, strict=True):
        first, second = (figures.find("positive_rate", None, part.name, part.groups[place]) for place in places)
        if first is None or second is None or first.value is None or second.value is None:
            return False
        expected += first.value - second.value
    assert found.row.value is not None and found.row.low is not None and found.row.high is not None
    if found.row.value > 0:
        return found.row.low > expected + _BEYOND_THE_PARTS
    return found.row.high < expected - _BEYOND_THE_PARTS


def _above_median(figures: Figures) -> Iterator[Evidence | Result]:
    for grouping in figures.input.groupings:
        yield from _comparisons(figures, grouping, "scoring_rate", _SCORES_BETTER)


def _errors(figures: Figures) -> Iterator[Evidence | Result]:
    """Beginning with the mistake that harms a person."""
    plan = figures.plan
    own, outcome = words(plan), plan.outcome
    assert outcome is not None
    by_outcome = [
        ("false_positive_rate", decision_words(plan, f"among people {own.without_outcome}")),
        ("true_positive_rate", decision_words(plan, f"among people {own.with_outcome}")),
    ]
    is_good = plan.positive_is == "favourable"
    borne_out = RateWords(
        # Where those selected do better afterwards than other groups' do, they were held to a higher bar.
        high_is_good=not is_good,
        verb=f"has the predicted outcome (“{own.column(outcome.column)}”)",
        among=f"among those {own.positive}",
    )
    rates = [*(by_outcome[::-1] if is_good else by_outcome), ("precision", borne_out)]
    for grouping in figures.input.groupings:
        for rank, (rate, said) in enumerate(rates if not grouping.parts else ()):
            yield from _comparisons(figures, grouping, rate, said, rank)


CHECKS = (
    Check(
        key="decisions",
        section="parity",
        weight=lambda figures: 3 * has_decision(figures.plan),
        gather=_decisions,
        rank=20,
        is_main=True,
    ),
    Check(
        key="median",
        section="adverse_impact",
        weight=lambda figures: 2 * (figures.plan.score is not None and not has_decision(figures.plan)),
        gather=_above_median,
        rank=24,
        is_main=True,
        only_if_new=True,
    ),
    Check(
        key="errors",
        section="parity",
        weight=lambda figures: has_error_rates(figures.plan),
        gather=_errors,
        rank=30,
        only_if_new=True,
    ),
)

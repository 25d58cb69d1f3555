"""Whose files to read: people treated adversely, beside reference people who were no better and fared better.

It names individuals, so it is made on request and is never part of an audit.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.controls import Control, read_control
from fairdash.errors import InputError
from fairdash.plan.file_review import Direction
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.like_with_like.matching import Matches, no_better

NEEDS_RECORDED_GROUPS = "A file review names people by their group, so it needs recorded groups, not estimated ones."
MOST_CASES = 10_000
"""For one group. Beyond it a seeded sample is reviewed, as nobody could read more."""


@dataclass(frozen=True)
class MatchingRule:
    """How one numeric control is compared."""

    control: str
    better: Direction
    is_inferred: bool
    tolerance: float

    @property
    def question(self) -> str:
        """For a rule that is inferred. The file's trend may be the very bias that is being looked for."""
        return (
            f"Is a higher or a lower “{self.control}” the stronger case? In this file, people with a {self.better} "
            "one fared better."
        )


@dataclass(frozen=True, eq=False)
class GroupReview:
    grouping: Attribute
    group: int
    adverse: int
    """People in the group who were treated adversely or, for an amount, who have one."""
    cases: IntArray
    """Positions among the rows audited."""
    matches: list[Matches]
    is_sampled: bool


@dataclass(frozen=True, eq=False)
class Review:
    controls: list[Control]
    rules: list[MatchingRule]
    groups: list[GroupReview]


def reviews_amounts(data: Dataset) -> bool:
    return data.decision is None


def why_no_review(data: Dataset) -> str | None:
    if not data.plan.controls:
        return "A file review needs controls: the factors on which people are matched."
    if data.table.repeats is not None:
        return "A file review needs each person's own row, and this file was too large to load."
    if data.decision is None and data.score is None:
        return "A file review needs a decision, or an amount such as a price."
    return None


def _treatment(data: Dataset) -> FloatArray:
    """How well each row fared, higher being better."""
    if data.decision is not None:
        is_favourable = data.decision == (data.plan.positive_is == "favourable")
        return np.where(data.decision < 0, np.nan, is_favourable)
    assert data.score is not None
    return data.score if data.plan.high_score_is_favourable else -data.score


def rules_for(data: Dataset, controls: Sequence[Control]) -> list[MatchingRule]:
    """Where the plan does not give the better end of a control, the question names the half that fared better."""
    settings, treatment, rules = data.plan.file_review, _treatment(data), []
    for control in controls:
        if control.levels is None:
            better = settings.better.get(control.name) or _trend(data, control.values, treatment)
            tolerance = settings.tolerances.get(control.name, 0.0)
            rules.append(MatchingRule(control.name, better, control.name not in settings.better, tolerance))
    return rules


def check_review(data: Dataset) -> None:
    """It waits for its answers, since a wrong guess at which end is better would name the wrong people."""
    if reason := why_no_review(data):
        raise InputError(reason)
    rules = rules_for(data, [read_control(data, name) for name in data.plan.controls])
    if questions := " ".join(rule.question for rule in rules if rule.is_inferred):
        raise InputError(
            f"The file review needs to know which end of each control is better. {questions} In the plan, give each "
            'column "higher" or "lower" under [file_review.better].'
        )


def _trend(data: Dataset, values: FloatArray, treatment: FloatArray) -> Direction:
    known = ~np.isnan(values) & ~np.isnan(treatment)
    if not known.any():
        return "higher"
    masses = data.design.take(known).masses
    median = np.quantile(values[known], 0.5, weights=masses, method="inverted_cdf")
    departures = treatment[known] - np.average(treatment[known], weights=masses)
    return "higher" if np.average(np.sign(values[known] - median) * departures, weights=masses) >= 0 else "lower"


def _cells(data: Dataset, controls: Sequence[Control]) -> IntArray:
    """People are matched only within one stratum, with the same categories, and with the same numbers missing."""
    cells = np.zeros(len(data), np.int64) if data.strata is None else data.strata.codes.astype(np.int64)
    for control in controls:
        codes = control.missing if control.levels is None else control.values
        if codes.any():
            cells = np.unique(cells * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return cells


def review_files(
    data: Dataset, attribute: str | None = None, group: str | None = None, progress: Progress = ignore_progress
) -> Review:
    """For one group, for each group of one attribute or, with neither named, for those of every attribute."""
    check_review(data)
    plan, treatment = data.plan, _treatment(data)
    controls = [read_control(data, name) for name in plan.controls]
    rules, numbers = rules_for(data, controls), {control.name: control.values for control in controls}
    merits = [np.nan_to_num(numbers[rule.control]) * (1 if rule.better == "higher" else -1) for rule in rules]
    tolerances = [rule.tolerance for rule in rules]
    counts = data.row_counts
    scales = [_inverse_standard_deviation(numbers[rule.control], counts) for rule in rules]
    is_case: BoolArray = treatment == 0
    is_comparator: BoolArray = treatment == 1
    if reviews_amounts(data):
        assert plan.score is not None
        is_case = is_comparator = ~np.isnan(treatment)
        # Having done better by more than a margin is one more factor, on which a negative tolerance is allowed.
        merits.append(-np.nan_to_num(treatment))
        least = 1e-9 * float(np.abs(merits[-1]).max()) or 1.0
        tolerances.append(-plan.file_review.tolerances.get(plan.score.column, 0.0) - least)
        scales.append(0.0)
    factors = (np.reshape(merits, (len(merits), len(data))), np.array(tolerances), np.array(scales))
    cells, reviews = _cells(data, controls), []
    for grouping, code in _groups_to_review(data, attribute, group):
        everyone = np.flatnonzero(is_case & (grouping.codes == code))
        cases = np.sort(np.random.default_rng(plan.seed).permutation(everyone)[:MOST_CASES])
        pool, matches = np.flatnonzero(is_comparator & (grouping.codes == grouping.reference)), []
        for found in no_better(*factors, cells, counts, cases, pool, plan.file_review.comparators):
            matches.append(found)
            progress(len(matches) / len(cases))
        adverse = int(counts[everyone].sum())
        reviews.append(GroupReview(grouping, code, adverse, cases, matches, len(cases) < len(everyone)))
    return Review(controls, rules, reviews)


def _inverse_standard_deviation(values: FloatArray, counts: IntArray) -> float:
    known = ~np.isnan(values)
    variance = float(np.cov(values[known], fweights=counts[known], ddof=0)) if known.sum() > 1 else 0.0
    return variance**-0.5 if variance > 0 else 0.0


def _groups_to_review(data: Dataset, attribute: str | None, group: str | None) -> list[tuple[Attribute, int]]:
    groupings = [each for each in data.groupings if each.name == attribute] if attribute else data.attributes
    recorded = [grouping for grouping in groupings if grouping.membership is None]
    if groupings and not recorded:
        raise InputError(NEEDS_RECORDED_GROUPS)
    chosen = [
        (grouping, code)
        for grouping in recorded
        for code, label in enumerate(grouping.labels)
        if code != grouping.reference and group in (None, label) and grouping.sizes[code]
    ]
    if not chosen:
        raise InputError("Choose a group of a protected attribute, other than its reference group.")
    return chosen

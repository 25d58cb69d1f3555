"""Gaps in mean score, price or pay: overall, within strata, and in single strata that differ from the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.amount_words import (
    bare,
    ends_of,
    further,
    gap_with_interval,
    has_a_total,
    high_score_is_good,
    in_multiples,
    score_name,
    score_unit,
    signed_gap,
)
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, sides
from fairdash.findings.finding import heads, name_some
from fairdash.findings.judging import ALLOWANCE
from fairdash.formatting import format_value
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.strata import FEWEST_COMPARED
from fairdash.plan import Plan
from fairdash.plan.wording import words

Words = Callable[[Figures, Result, str, str], Wording]


def comparison(plan: Plan, worse: str, better: str, setting: str = "") -> tuple[str, str]:
    """The claim and the subject of a gap in the score."""
    side, name = "lower" if high_score_is_good(plan) else "higher", score_name(plan)
    claim = f"“{worse}” has a {side} average {name} than “{better}”"
    subject = f"the average {name} of “{worse}” compared with “{better}”"
    return (f"{setting}, {claim}", f"{subject}, {setting}") if setting else (claim, subject)


def _evidence(figures: Figures, row: Result, wording: Words) -> Evidence | Result:
    if not is_usable(row):
        return row
    size = in_multiples(ends_of(row), further(row, "large"))
    reference = figures.grouping(str(row.attribute)).reference
    worse, better, size = sides(row, reference, size.turned() if high_score_is_good(figures.plan) else size)
    return Evidence(
        row=row, worse=worse, better=better, size=size, wording=partial(wording, figures, row, worse, better)
    )


def amount_evidence(figures: Figures, row: Result, among: str = "") -> Evidence | Result:
    """From a `score_difference` of any scope. `among` says where, as in "where job is “Nurse”"."""
    found = _evidence(figures, row, partial(_overall, among=among))
    if isinstance(found, Result):
        return found
    means = [figures.find("mean_score", None, row.attribute, group, row.scope) for group in (found.worse, found.better)]
    return replace(found, quoted=tuple(filter(None, means)))


def _overall(figures: Figures, row: Result, worse: str, better: str, among: str) -> Wording:
    plan, unit = figures.plan, score_unit(figures.plan)
    first, second = (figures.find("mean_score", None, row.attribute, group, row.scope) for group in (worse, better))
    gap, said = f"The gap is {gap_with_interval(ends_of(row), unit)}", []
    if first and second:
        means = [bare(side.value, unit) for side in (first, second)]
        weighted = " (weighted)" if plan.weight else ""
        said.append(f"{means[0]} for {heads(plan, first.n or 0)} against {means[1]} for {second.n:,}{weighted}.")
    is_sure = (row.low or 0) * (row.high or 0) > 0
    total = further(row, "total") if is_sure and worse == row.group and has_a_total(plan) else None
    said.append(f"{gap}, or {format_value(abs(total), unit)} over the group." if total else f"{gap}.")
    medians = [further(side, "median") for side in (first, second)]
    if None not in medians:
        said.append(f"The medians are {' and '.join(bare(median, unit) for median in medians)}.")
    claim, subject = comparison(plan, worse, better, among)
    repeats_the_decision = plan.decision is None
    aside = f"The average {score_name(plan)} of “{row.group}” is {signed_gap(ends_of(row), unit)}."
    return Wording(claim=claim, subject=subject, figures=" ".join(said), aside="" if repeats_the_decision else aside)


def _differences(figures: Figures) -> Iterator[Evidence | Result]:
    return (amount_evidence(figures, row) for row in figures.select("score_difference"))


def _strata_names(plan: Plan) -> str:
    return name_some([words(plan).column(name) for name in plan.strata], "more columns")


def _within_strata(figures: Figures) -> Iterator[Evidence | Result]:
    for row in figures.select("stratified_score_difference"):
        found = _evidence(figures, row, _on_average)
        if isinstance(found, Evidence):
            is_covered = 1 - (further(row, "unmatched") or 0) >= FEWEST_COMPARED
            found = replace(found, speaks_for_group=is_covered and not _strata_disagree(row))
        yield found


def _strata_disagree(row: Result) -> bool:
    p = further(row, "p_same_in_strata")
    return p is not None and p < ALLOWANCE


def _on_average(figures: Figures, row: Result, worse: str, better: str) -> Wording:
    plan = figures.plan
    within = f"within {_strata_names(plan)}"
    covers = (
        f" for the {heads(plan, row.n or 0)} who had anyone to be compared with" if further(row, "unmatched") else ""
    )
    sentence = (
        f"Comparing like with like {within}, the {score_name(plan)} of “{row.group}” is "
        f"{signed_gap(ends_of(row), score_unit(plan))}{covers}."
    )
    claim, subject = comparison(plan, worse, better, f"comparing like with like {within}")
    return Wording(claim=claim, subject=subject, figures=sentence, aside=sentence, setting=within)


def _in_single_strata(figures: Figures) -> Iterator[Evidence | Result]:
    for row in figures.select("stratum_score_difference"):
        found = _evidence(figures, row, _in_one)
        if isinstance(found, Result):
            yield found
        elif _strata_disagree(row):
            yield replace(found, picked_from=further(row, "strata") or 1)


def _in_one(figures: Figures, row: Result, worse: str, better: str) -> Wording:
    plan = figures.plan
    claim, subject = comparison(plan, worse, better, f"where {_strata_names(plan)} is “{row.extra['stratum']}”")
    gap = gap_with_interval(ends_of(row), score_unit(plan))
    return Wording(
        claim=claim, subject=subject, figures=f"The gap is {gap}. The strata differ, so no one figure sums them up."
    )


def is_amount(figures: Figures) -> bool:
    return score_is_the_result(figures.plan)


def is_a_step(figures: Figures) -> bool:
    """Whether there is a score that only leads to a decision."""
    return figures.plan.score is not None and not is_amount(figures)


CHECKS = (
    Check(
        key="amounts",
        section="amounts",
        weight=lambda figures: 3 * is_amount(figures),
        gather=_differences,
        rank=18,
        is_main=True,
    ),
    Check(
        key="amounts_in_strata",
        section="amounts_in_strata",
        weight=lambda figures: 2 * (is_amount(figures) and bool(figures.plan.strata)),
        gather=_within_strata,
        rank=19,
        adjusts="amounts",
        only_if_new=True,
    ),
    Check(
        key="amounts_in_one_stratum",
        section="amounts_in_strata",
        weight=lambda figures: is_amount(figures) and bool(figures.plan.strata),
        gather=_in_single_strata,
        rank=40,
        is_of_parts=True,
    ),
    Check(
        key="scores",
        section="amounts",
        weight=lambda figures: 0.5 * is_a_step(figures),
        gather=_differences,
        rank=33,
        only_if_new=True,
    ),
    Check(
        key="scores_in_strata",
        section="amounts_in_strata",
        weight=lambda figures: 0.25 * (is_a_step(figures) and bool(figures.plan.strata)),
        gather=_within_strata,
        rank=37,
        adjusts="scores",
        only_if_new=True,
    ),
)

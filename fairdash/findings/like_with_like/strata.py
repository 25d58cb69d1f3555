"""Gaps in decisions within strata: on average, and in single strata that differ from the rest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Wording, is_usable, sides, size_of_rate_gap
from fairdash.findings.finding import Finding, attribute_words, gap_words, gets_the_decision, heads, name_some
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.judging import ALLOWANCE
from fairdash.formatting import format_digits, format_p, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.strata import FEWEST_COMPARED
from fairdash.plan import Plan
from fairdash.plan.wording import words


def _strata_names(plan: Plan) -> str:
    return name_some([words(plan).column(name) for name in plan.strata], "more columns")


def _often(plan: Plan) -> str:
    return "less" if plan.positive_is == "favourable" else "more"


def difference_words(plan: Plan, row: Result) -> str:
    """A like-with-like difference as, for instance, "2.1 points more often (95% interval 9.0 less to 13.2 more)"."""
    assert row.value is not None and row.low is not None and row.high is not None
    turn = 1 if plan.positive_is == "favourable" else -1
    value, (low, high) = turn * row.value, sorted([turn * row.low, turn * row.high])

    def amount(gap: float) -> str:
        return f"{format_value(abs(gap), 'points')} {'less' if gap < 0 else 'more'}"

    if low < 0 < high:
        ends = [amount(end).replace(" points", "") for end in (low, high)]
    else:
        ends = [format_digits(end, "points") for end in sorted([abs(low), abs(high)])]
    return f"{amount(value)} often (95% interval {ends[0]} to {ends[1]})"


def _decided(figures: Figures, row: Result) -> int:
    """How many of the row's group had a decision, with or without anyone to be compared with."""
    rate = figures.find("positive_rate", None, row.attribute, row.group)
    return (rate or row).n or 0


def _reference_rate(figures: Figures, row: Result, reference: str) -> float:
    """The reference group's favourable rate in the strata compared or, where that is not on record, overall."""
    if isinstance(rate := row.extra.get("other_rate"), int | float):
        return rate
    overall = figures.find("positive_rate", None, row.attribute, reference)
    if overall is None or overall.value is None:
        return 0.5
    return overall.value if figures.plan.positive_is == "favourable" else 1 - overall.value


def _on_average(figures: Figures) -> Iterator[Evidence | Result]:
    for row in figures.select("stratified_difference"):
        if not is_usable(row):
            yield row
            continue
        reference = figures.grouping(str(row.attribute)).reference
        harm = size_of_rate_gap(row, _reference_rate(figures, row, reference)).turned()
        worse, better, size = sides(row, reference, harm)
        yield Evidence(
            row=row,
            worse=worse,
            better=better,
            size=size,
            wording=partial(_average_wording, figures, row, worse, better),
            can_be_clear=not row.extra.get("sparse"),
            speaks_for_group=(row.n or 0) >= FEWEST_COMPARED * _decided(figures, row),
        )


def _average_wording(figures: Figures, row: Result, worse: str, better: str) -> Wording:
    plan, compared, decided = figures.plan, row.n or 0, _decided(figures, row)
    within, gets = f"within {_strata_names(plan)}", gets_the_decision(plan)
    sentence = f"Comparing like with like {within}, “{row.group}” {gets} {difference_words(plan, row)}."
    if compared < decided:
        sentence += f" That covers the {compared:,} of its {heads(plan, decided)} who had anyone to be compared with."
    return Wording(
        claim=f"comparing like with like {within}, “{worse}” {gets} {_often(plan)} often than “{better}”",
        subject=f"how often “{worse}” {gets} compared with “{better}” {within}",
        figures=sentence,
        aside=sentence,
        setting=within,
    )


def _in_one_stratum(figures: Figures) -> Iterator[Evidence | Result]:
    for row in figures.select("stratum_difference"):
        if not is_usable(row):
            yield row
            continue
        reference = figures.grouping(str(row.attribute)).reference
        worse, better, size = sides(
            row, reference, size_of_rate_gap(row, _reference_rate(figures, row, reference)).turned()
        )
        if _strata_disagree(row) or not _average_agrees(figures, row):
            wording = partial(_stratum_wording, figures.plan, row, worse, better)
            yield Evidence(
                row=row,
                worse=worse,
                better=better,
                size=size,
                wording=wording,
                picked_from=float(row.extra["strata"] or 1),
            )


def _strata_disagree(row: Result) -> bool:
    p = row.extra.get("p_breslow_day")
    return isinstance(p, int | float) and p < ALLOWANCE


def _average_agrees(figures: Figures, row: Result) -> bool:
    """Whether the average over strata already shows this gap, so that one stratum's would only repeat it."""
    average = figures.find("stratified_difference", None, row.attribute, row.group)
    if average is None or average.value is None or average.p is None or row.value is None:
        return False
    return average.p < ALLOWANCE and average.value * row.value > 0


def _stratum_wording(plan: Plan, row: Result, worse: str, better: str) -> Wording:
    assert row.value is not None and row.low is not None and row.high is not None
    other_rate = float(row.extra["other_rate"] or 0)
    favourable = sorted([(other_rate + row.value, row.n or 0), (other_rate, int(row.extra["other_n"] or 0))])
    (rate, size), (better_rate, better_size) = (
        (share if plan.positive_is == "favourable" else 1 - share, count) for share, count in favourable
    )
    low, high = (row.low, row.high) if row.value > 0 else (-row.high, -row.low)
    where, gets = f"where {_strata_names(plan)} is “{row.extra['stratum']}”", gets_the_decision(plan)
    figures = (
        f"{format_value(rate, 'share')} of {heads(plan, size)} against {format_value(better_rate, 'share')} of "
        f"{better_size:,}. The gap is {gap_words(abs(row.value), low, high)}."
    )
    if _strata_disagree(row):
        p = format_p(float(row.extra["p_breslow_day"] or 0))
        figures += f" The strata differ (p {p if p.startswith('<') else f'= {p}'}), so no one figure sums them up."
    return Wording(
        claim=f"{where}, “{worse}” {gets} {_often(plan)} often than “{better}”",
        subject=f"how often “{worse}” {gets} compared with “{better}” {where}",
        figures=figures,
    )


def _mostly_uncompared(figures: Figures) -> Iterator[Finding]:
    plan = figures.plan
    for grouping in figures.input.groupings:
        rows = [
            row
            for row in figures.select("stratified_difference", None, grouping.name)
            if row.n is not None
            and row.n < FEWEST_COMPARED * _decided(figures, row)
            and _decided(figures, row) >= plan.min_group_size
        ]
        if rows and not grouping.parts:
            counts = [f"{_decided(figures, r) - (r.n or 0):,} of {_decided(figures, r):,} in “{r.group}”" for r in rows]
            yield Finding(
                kind="warning",
                metric="stratified_difference",
                attribute=grouping.name,
                claim=f"By {attribute_words(plan, grouping.name)}, the strata leave most of a group with nobody to be "
                "compared with.",
                figures=f"Nobody of “{grouping.reference}” shares a stratum with {name_some(counts)}. Use fewer or "
                "broader strata, or make these columns controls.",
                section="strata",
                rows=tuple(rows),
            )


def _has_strata(figures: Figures) -> bool:
    return bool(figures.plan.strata) and has_decision(figures.plan)


CHECKS = (
    Check(
        key="strata",
        section="strata",
        weight=_has_strata,
        gather=_on_average,
        rank=22,
        adjusts="decisions",
        only_if_new=True,
    ),
    Check(key="stratum", section="strata", weight=_has_strata, gather=_in_one_stratum, rank=40, is_of_parts=True),
)
OBSERVATIONS = (_mostly_uncompared,)

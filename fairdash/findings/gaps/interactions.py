"""A gap by one attribute that depends on another, told by the combination that stands out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fairdash.data.roles.amounts import score_is_the_result
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.judging import ALLOWANCE
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_bare, format_value, p_words
from fairdash.metrics.base import Result, ScopeNames
from fairdash.metrics.gaps.interactions import CELLS
from fairdash.plan import Plan
from fairdash.plan.groups import people_in

_METRIC = "interaction"
_RANK, _RANK_IF_IT_EXPLAINS_ALL = 39, 15


def is_an_interaction(row: Result) -> bool:
    """Otherwise a combination stands out only by adding up its two attributes' own gaps."""
    return (p := row.number("interaction_p")) is not None and p < ALLOWANCE


def _explains_all(row: Result) -> bool:
    """Whether the other combinations are alike, so that each attribute's own gap is only this one's shadow."""
    return (row.number("rest_p") or 0) >= ALLOWANCE


def _gather(figures: Figures, part: ScopeNames | None) -> Gathered:
    plan = figures.plan
    rows = [
        row for row in figures.select(_METRIC, scope=part) if row.form == "positive_rate" or score_is_the_result(plan)
    ]
    tests, listed = Counter(row.attribute for row in rows), [set(parts) for parts in plan.intersections]
    unlisted = [row for row in rows if {row.attribute, row.extra.get("second_attribute")} not in listed]
    # Large gaps by two attributes seldom add up exactly, so only the surest of the lesser interactions is told.
    surest = min(filter(is_an_interaction, unlisted), key=lambda row: row.number("interaction_p") or 0, default=None)
    for row in rows:
        if is_an_interaction(row) and _explains_all(row):
            yield as_evidence(figures, row, picked_from=tests[row.attribute], rank=_RANK_IF_IT_EXPLAINS_ALL - _RANK)
        elif row is surest and (row.number("interaction_p") or 0) * len(rows) < ALLOWANCE:
            yield as_evidence(figures, row, picked_from=tests[row.attribute])
        else:
            yield row


def _remarks(story: Story) -> Iterator[Remark]:
    row = story.head.row
    if row.metric == _METRIC:
        first, second = (
            story.figures.words.column(str(name)) for name in (row.attribute, row.extra["second_attribute"])
        )
        rest = ", and the other combinations do not clearly differ from each other" if _explains_all(row) else ""
        yield Remark(f"The gap by {first} depends on {second} ({p_words(row.number('interaction_p'))}){rest}.")
        yield Remark(_in_each_group(story))


def _in_each_group(story: Story) -> str:
    """The gap by the first attribute among those of the combination's second group, and where it differs most."""
    figures, row, unit = story.figures, story.head.row, story.comparison.quantity.unit
    name, second = str(row.attribute), str(row.extra["second_attribute"])
    cells = figures.detail(CELLS, name)
    if cells is None:
        return ""
    cells = cells[(cells["form"] == row.form) & (cells["second_attribute"] == second)]
    levels = cells.pivot(index="second_group", columns="group", values="value")
    grouping, own, among = figures.grouping(name), str(row.extra["first_group"]), row.extra["second_group"]
    others = [group for group in (grouping.reference, *grouping.groups) if group != own and group in levels]
    both = levels[[own, others[0]]].dropna() if others and own in levels else levels.iloc[:0]
    if among not in both.index or len(both) < 2:
        return ""
    gaps = both[own] - both[others[0]]
    said = [
        f"{format_bare(both.at[group, own], unit)} against {format_value(both.at[group, others[0]], unit)} among "
        + people_in(figures.plan, second, str(group))
        for group in (among, (gaps.drop(among) - gaps[among]).abs().idxmax())
    ]
    first, other = (people_in(figures.plan, name, group) for group in (own, others[0]))
    return f"For {first} against {other}, it is {said[0]}, and {said[1]}."


def weight_of_interactions(plan: Plan) -> float:
    return 0.5 * (len(plan.protected) - len(plan.estimated_attributes) > 1)


CHECKS = (
    Check(
        key="interactions",
        section="subgroups",
        weight=weight_of_interactions,
        gather=_gather,
        rank=_RANK,
        is_of_parts=True,
    ),
)
REMARKS = (_remarks,)

"""A score that understates or overstates what really happens to a group, and mistakes that fall on it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.comparisons import Comparison
from fairdash.data.roles.amounts import outcome_roles
from fairdash.figures import Figures
from fairdash.findings.choosing import strongest_first
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.phrases import sentence, size_words
from fairdash.findings.sentences import levels, named, ratio_words
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value
from fairdash.metrics.base import ScopeNames
from fairdash.metrics.like_with_like.outcomes import SHARE_WITHOUT_A_DECISION
from fairdash.plan import LabelRole, Plan
from fairdash.plan.wording import words

_METRIC = "outcome_at_equal_score"
_MOST_OUTCOMES_BESIDE = 2


def chosen_words(plan: Plan) -> str:
    """Who is counted as selected when people are ranked by an outcome instead."""
    if has_decision(plan):
        return f"those {words(plan).positive}"
    return f"the {SHARE_WITHOUT_A_DECISION:.0%} with the most {plan.positive_is} scores"


def _roles(plan: Plan, *, numeric: bool) -> list[LabelRole]:
    return [role for role in outcome_roles(plan) if plan.score and (role.kind == "numeric") == numeric]


def _gather(figures: Figures, part: ScopeNames | None, *, numeric: bool) -> Gathered:
    for place, role in enumerate(_roles(figures.plan, numeric=numeric)):
        for row in figures.select(_METRIC, role.column, scope=part):
            yield as_evidence(figures, row, rank=min(place, 1))


def _at_equal_score(figures: Figures, comparison: Comparison) -> Remark:
    gap, noun = comparison.gap, comparison.quantity.noun
    assert gap is not None
    size = f"{'higher' if gap.value > 0 else 'lower'} by {size_words(gap, comparison.quantity.gap_unit)}"
    said = f"{noun} is {size} for {named(figures, comparison, comparison.first)}"
    doubt = "" if gap.excludes_zero else "which is no clear difference"
    return Remark(sentence("at the same score", said, doubt), (comparison,))


def _other_outcomes(story: Story) -> Iterator[Remark]:
    head = story.head
    if head.row.metric == _METRIC:
        others = [one for one in story.of_the_pair() if one.row.metric == _METRIC and one.row.scope == head.row.scope]
        for judged in others[:_MOST_OUTCOMES_BESIDE]:
            yield _at_equal_score(story.figures, story.oriented(judged.comparison))


def _if_ranked(story: Story) -> Iterator[Remark]:
    figures, comparison, row = story.figures, story.comparison, story.head.row
    if row.metric != _METRIC or comparison.quantity.is_share:
        return
    ranked = figures.find("selected_by_outcome", row.form, row.attribute, comparison.first.group, row.scope)
    then, now = (ranked.number(key) if ranked else None for key in ("make_up", "make_up_as_it_is"))
    if ranked and then is not None and now is not None:
        who, outcome = named(figures, comparison, comparison.first), figures.words.column(str(row.form))
        as_it_is = f"{who} make up {format_value(now, 'share')} of {chosen_words(figures.plan)}"
        instead = f"ranked by {outcome} instead, they would make up {format_value(then, 'share')}"
        yield Remark(sentence(f"{as_it_is}; {instead}"), rows=(ranked,))


def _mistakes(story: Story) -> Iterator[Remark]:
    """The weightiest clear gap in errors, or else in outcomes at equal score, that runs against the same group."""
    if story.head.story not in ("decision", "amount") or not story.head.is_clear:
        return
    same_way = [judged for judged in story.of_the_pair() if judged.is_clear and judged.pair == story.head.pair]
    if found := [judged for judged in same_way if judged.check.key in ("errors", "outcomes")]:
        comparison = min(found, key=strongest_first).comparison
        if comparison.held_equal:
            yield _at_equal_score(story.figures, comparison)
        else:
            quantity, ratio = comparison.quantity, ratio_words(comparison)
            said = sentence(quantity.among, f"{levels(comparison)} {quantity.happens}", ratio and f"or {ratio}")
            yield Remark(said, (comparison,))


CHECKS = (
    Check(
        key="numeric_outcomes",
        section="outcomes",
        weight=lambda plan: 3 * bool(_roles(plan, numeric=True)),
        gather=partial(_gather, numeric=True),
        rank=10,
        story="outcome",
    ),
    Check(
        key="outcomes",
        section="outcomes",
        weight=lambda plan: bool(_roles(plan, numeric=False)),
        gather=partial(_gather, numeric=False),
        rank=32,
    ),
)
REMARKS = (_other_outcomes, _if_ranked, _mistakes)

"""The stages at which a gap arises."""

from __future__ import annotations

import math
from collections.abc import Iterator

from fairdash.comparisons import Comparison
from fairdash.comparisons.reading import beside
from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import evidence_within, same_comparison_in
from fairdash.findings.evidence import Check, Gathered
from fairdash.findings.sentences import claim, levels
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import ScopeNames
from fairdash.plan.breakdown import STAGE


def _gather(figures: Figures, _: ScopeNames | None) -> Gathered:
    for stage in figures.plan.stages:
        yield from evidence_within(figures, {STAGE: stage.name})


def _stage_of(comparison: Comparison) -> str:
    return f"“{comparison.scope.part[STAGE]}”"


def _stage_by_stage(story: Story) -> Iterator[Remark]:
    figures, head, stages = story.figures, story.head, story.figures.plan.stages
    if len(stages) < 2 or head.story != "decision":
        return
    followed = story.followed_across(STAGE)
    each = [one for stage in stages if followed and (one := same_comparison_in(figures, followed, {STAGE: stage.name}))]
    ratios = [one.ratio.value for one in each if one.ratio and 0 < one.ratio.value < math.inf]
    if len(ratios) == len(stages):
        said = (f"{format_value(ratio, 'ratio')} at {_stage_of(one)}" for ratio, one in zip(ratios, each, strict=True))
        yield Remark(f"Stage by stage, the ratio is {join_words(said)}.", tuple(each))
    elif each:
        said = (f"{levels(one)} at {_stage_of(one)}" for one in each)
        yield Remark(f"Stage by stage, it is {join_words(said)}.", tuple(each))
    clear = [
        one for one in story.dossier.judged if one.is_clear and one.check.key == "stages" and one.worse == head.worse
    ]
    named = [_stage_of(one) for one in each if any(judged.row is one.row for judged in clear)]
    if named and not (head.row.scope and len(named) == 1):
        yield Remark(f"The gap is clear at {join_words(named)}.")
    elif not named and clear:
        yield Remark(claim(figures, clear[0].comparison), (clear[0].comparison,))
    yield _largest_part(figures, each)


def _largest_part(figures: Figures, each: list[Comparison]) -> Remark:
    parts = [(part, one) for one in each if (part := beside(figures, one.row, "stage_part")) and part.value is not None]
    if not parts:
        return Remark("")
    part, at = max(parts, key=lambda pair: pair[0].value or 0)
    if (part.value or 0) > 1:
        return Remark(f"The other stages partly offset {_stage_of(at)}.", rows=(part,))
    return Remark(
        f"{_stage_of(at)} accounts for {format_value(part.value, 'share')} of the overall ratio.", rows=(part,)
    )


CHECKS = (
    Check(
        key="stages", section="stages", weight=lambda plan: 2 * bool(plan.stages), gather=_gather, rank=26, is_main=True
    ),
)
REMARKS = (_stage_by_stage,)

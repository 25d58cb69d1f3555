"""The stages at which a gap arises."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.breakdown.parts import evidence_within, followed_by
from fairdash.findings.evidence import Check, Evidence
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import Result
from fairdash.plan.breakdown import STAGE
from fairdash.plan.wording import at_stage


def _gather(figures: Figures) -> Iterator[Evidence | Result]:
    for stage in figures.plan.stages:
        where, plan = f"at the stage “{stage.name}”", at_stage(figures.plan, stage.name)
        for found in evidence_within(figures, {STAGE: stage.name}, where, plan):
            yield _with_the_funnel(figures, found) if isinstance(found, Evidence) else found


def _with_the_funnel(figures: Figures, found: Evidence) -> Evidence:
    """Adds every stage's ratio, and this one's part in the whole."""
    row, stages = found.row, figures.plan.stages
    if row.metric != "rate_difference" or len(stages) < 2:
        return found
    names = (row.attribute, row.group)
    sought = [figures.find("rate_ratio", "positive_rate", *names, {STAGE: stage.name}) for stage in stages]
    ratios = [ratio for ratio in sought if ratio and ratio.value]
    if len(ratios) < len(stages):
        return found

    def times(ratio: Result) -> str:
        assert ratio.value is not None
        return format_value(ratio.value if found.worse == row.group else 1 / ratio.value, "ratio")

    each = join_words(f"{times(ratio)} at “{stage.name}”" for ratio, stage in zip(ratios, stages, strict=True))
    found = followed_by(found, f"Stage by stage, the ratio is {each}.", *ratios)
    part, overall = figures.find("stage_part", None, *names, row.scope), figures.find("funnel_ratio", None, *names)
    if part is None or overall is None or part.value is None or not overall.value:
        return found
    if part.value < 0:
        role = "this stage runs the other way"
    elif part.value > 1:
        role = "the other stages partly offset this one"
    else:
        role = f"this stage accounts for {format_value(part.value, 'share')} of that"
    return followed_by(found, f"Over all stages it is {times(overall)}, and {role}.", part, overall)


CHECKS = (
    Check(
        key="stages",
        section="stages",
        weight=lambda figures: 2 * bool(figures.plan.stages),
        gather=_gather,
        rank=26,
        is_main=True,
    ),
)

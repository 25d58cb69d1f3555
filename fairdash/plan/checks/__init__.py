"""Contradictions within a plan, found before any file is read."""

from fairdash.plan.checks import breakdown, estimated, methods, preparation
from fairdash.plan.checks.outcomes import check_outcomes
from fairdash.plan.checks.roles import check_top_level
from fairdash.plan.keys import PlanKeys
from fairdash.plan.section import sections_within

_OF_SECTIONS = breakdown.CHECKS | estimated.CHECKS | methods.CHECKS | preparation.CHECKS


def check_plan(plan: PlanKeys) -> None:
    check_top_level(plan)
    estimated.check_estimates(plan)
    check_outcomes(plan)
    for section in sections_within(plan):
        if check := _OF_SECTIONS.get(type(section)):
            check(section, plan)

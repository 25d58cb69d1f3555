"""Strategic minimax fairness: the worst group's error rate once people move their scores as far as they can."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.labels import apply_cutoff
from fairdash.errors import UndefinedError
from fairdash.formatting import join_words
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context
from fairdash.metrics.gaps.group_rates import estimate_for, size_keys
from fairdash.metrics.gaps.rates import group_row
from fairdash.plan import Plan, ScoreRole
from fairdash.stats.catalogue.strategic import minimax_cutoff, moved_scores
from fairdash.stats.inference.estimates import Estimates

KEY = "strategic_minimax"
FORMS = {
    "at_cutoff": "Once people move, at today's cutoff",
    "best_cutoff": "Once people move, at the best cutoff",
    "unmoved": "If nobody moves",
}
ASSUMPTION = "Rests on the auditor's view of how far each group can move, and assumes that moving changes no outcome."


def _strategic_minimax(context: Context) -> Iterator[Result]:
    plan = context.plan
    given = {name: reach for name, reach in plan.strategic.reach.items() if reach}
    if not given:
        raise UndefinedError("Needs your view of how far each group could move its score: enter it on All measures.")
    if strays := [name for name in given if name not in plan.protected]:
        raise UndefinedError(f"A reach is given for {quote_some(strays)}, which is not a protected attribute.")
    if plan.score is None or plan.score.cutoff is None:
        raise UndefinedError("Needs the cutoff that turns the score into a decision.")
    for attribute in context.data.attributes:
        if attribute.name in given:
            try:
                yield from _for_attribute(context, attribute, plan.score, _reach_of(attribute, given[attribute.name]))
            except UndefinedError as reason:
                yield Result(metric=KEY, form="at_cutoff", attribute=attribute.name, note=str(reason))


def _reach_of(attribute: Attribute, given: Mapping[str, float]) -> FloatArray:
    if attribute.membership is not None:
        raise UndefinedError("Needs each person's own group, and these are estimated.")
    positions = {match_key(label): position for position, label in enumerate(attribute.labels)}
    if strays := [group for group in given if match_key(group) not in positions]:
        raise UndefinedError(
            f"A reach is given for {quote_some(strays)}, but the groups are {quote_some(attribute.labels)}."
        )
    reach = np.zeros(len(attribute.labels))
    reach[[positions[match_key(group)] for group in given]] = list(given.values())
    return reach


def _for_attribute(context: Context, attribute: Attribute, role: ScoreRole, reach: FloatArray) -> Iterator[Result]:
    data = context.data
    scores, outcomes = data.score, data.outcome
    assert scores is not None and outcomes is not None and role.cutoff is not None
    known = ~np.isnan(scores) & (outcomes >= 0) & (attribute.codes >= 0)
    if not known.any():
        raise UndefinedError("Nobody of known group has both a score and an outcome.")

    def error_rates(values: FloatArray, cutoff: float) -> Estimates:
        decisions = apply_cutoff(values, role.model_copy(update={"cutoff": cutoff}))
        return estimate_for(context, attribute, np.where(known, decisions != outcomes, -1))

    moved = moved_scores(scores, reach[attribute.codes] * (1 if data.plan.high_score_is_favourable else -1))
    unmoved = error_rates(scores, role.cutoff)
    counted = known & unmoved.large_enough(context.plan.min_group_size)[attribute.codes]
    counted = counted if counted.any() else known
    masses = data.row_masses
    sign = 1 if role.positive_when in (">=", ">") else -1
    best = sign * minimax_cutoff(
        sign * moved[counted],
        outcomes[counted],
        attribute.codes[counted],
        masses[counted],
        sign * role.cutoff,
        inclusive=role.positive_when in (">=", "<="),
    )
    is_compared = np.bincount(attribute.codes[counted], minlength=len(attribute.labels)) > 0
    for form, cutoff, rates in (
        ("at_cutoff", role.cutoff, error_rates(moved, role.cutoff)),
        ("best_cutoff", best, error_rates(moved, best)),
        ("unmoved", role.cutoff, unmoved),
    ):
        rows = list(_group_rows(context, attribute, form, rates, reach))
        worst = rows[rates.highest(is_compared)]
        # The worst group can be picked by luck, so the interval spans those of every group that could be it.
        intervals = rates.interval()
        yield replace(
            worst,
            group=None,
            low=intervals.low[is_compared].max(),
            high=intervals.high[is_compared].max(),
            n=data.people_in(counted),
            note=None if form == "unmoved" else ASSUMPTION,
            extra={"highest": worst.group, "cutoff": cutoff},
        )
        yield from rows


def _group_rows(
    context: Context, attribute: Attribute, form: str, rates: Estimates, reach: FloatArray
) -> Iterator[Result]:
    for group in range(len(attribute.labels)):
        note = None if rates.is_defined[group] else "Nobody in this group has both a score and an outcome."
        extra = {**size_keys(context, rates, group), "reach": reach[group]}
        yield group_row(KEY, form, attribute, group, rates.interval())(n=rates.sizes[group], note=note, extra=extra)


def _settings(plan: Plan) -> Iterator[tuple[str, str]]:
    for name, reach in plan.strategic.reach.items():
        yield f"How far scores can move, by {name}", join_words(f"{group} {far:g}" for group, far in reach.items())


METRICS = (
    Metric(
        key=KEY,
        title="Strategic minimax fairness",
        explanation=(
            "The worst group's error rate if everyone who can move their score across the cutoff, to the favourable "
            "side, does so; and the cutoff that would make it least. You say how far each group can move."
        ),
        source="Diana, Sharifi-Malvajerdi and Vakilian, “Minimax Group Fairness in Strategic Classification”",
        question=Question.ERRORS,
        needs=(Need.SCORE, Need.OUTCOME, Need.BOTH_SIDES),
        better="lower",
        unit="share",
        forms=FORMS,
        compute=_strategic_minimax,
        honours=("cluster", "weight"),
        settings=_settings,
    ),
)

"""What the audited score itself would cost in accuracy and disparity if it were used differently."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from fairdash.arrays import BoolArray, FloatArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.alternatives.gains import Tested, as_favourable, decided_people, gain_rows, gap_to_narrow
from fairdash.metrics.base import Detail, Metric, Need, Question, Result, for_each_attribute
from fairdash.metrics.context import Context
from fairdash.metrics.further_keys import FurtherKey, with_interval
from fairdash.metrics.gaps.parity import small_groups_note
from fairdash.metrics.reproducing import Portion
from fairdash.metrics.scores.protected_share import SOURCE, refitted, residual_score
from fairdash.repair.trade_offs import (
    Choices,
    Scored,
    along_cutoffs,
    along_residualisation,
    as_decided,
    cutoffs_passed,
    cutoffs_to_try,
    unbeaten,
)
from fairdash.stats.alternatives.gains import HeldOutTest, promise
from fairdash.stats.alternatives.splits import Split, split_people
from fairdash.stats.gaps.parity import multi_valued_gaps
from fairdash.stats.inference.intervals import wilson
from fairdash.stats.scores.selection import selects_high

CUTOFF_FORMS = {
    "in_use": "The decisions made",
    "no_less_accurate": "Smallest gap with no loss of accuracy in this file",
    "most_accurate": "Most accurate cutoff",
}
RESIDUAL_FORMS = {"none": "The score as it is", "half": "Half residualised", "full": "Fully residualised"}


def _scored(context: Context, attribute: Attribute, usable: BoolArray) -> tuple[Scored, BoolArray]:
    """The people who have a score and a group, and a decision too where the file has decisions."""
    data = context.data
    assert data.score is not None and data.outcome is not None
    rows = usable & (attribute.codes >= 0) & (True if data.decision is None else data.decision >= 0)
    people = Scored(
        data.score[rows], data.outcome[rows], attribute.codes[rows], data.row_counts[rows], len(attribute.labels)
    )
    if np.count_nonzero(people.sizes) < 2:
        raise UndefinedError("Fewer than two groups have people with a score.")
    if not (people.outcome >= 0).any():
        raise UndefinedError("Nobody with a score has a known outcome, so accuracy is undefined.")
    return people, rows


def _result(context: Context, key: str, form: str, attribute: Attribute, choices: Choices, index: int) -> Result:
    plan, tally = context.plan, choices.tally(index)
    gap = multi_valued_gaps([tally], plan.min_group_size, plan.seed)["max_pairwise"]
    accuracy = wilson(choices.correct[index], choices.judged)
    # The interval is for whole people, and tied people may share places, so the figure itself is not taken from it.
    value = choices.gaps(plan.min_group_size)[index]
    return Result(
        key,
        form,
        attribute.name,
        value=value,
        low=min(gap.low, value),
        high=max(gap.high, value),
        n=tally.sizes.sum(),
        note=small_groups_note(attribute, tally, tally.large_enough(plan.min_group_size), plan.min_group_size),
        extra={
            "chance": gap.chance,
            "setting": choices.settings[index],
            "share_selected": choices.share_selected[index],
            "accuracy": choices.accuracy[index],
            "accuracy_low": float(accuracy.low),
            "accuracy_high": float(accuracy.high),
        },
    )


def _curve(context: Context, key: str, attribute: Attribute, choices: Choices) -> Detail:
    gaps = choices.gaps(context.plan.min_group_size)
    columns = {"setting": choices.settings, "share_selected": choices.share_selected, "accuracy": choices.accuracy}
    return Detail(key, attribute.name, columns | {"gap": gaps, "unbeaten": unbeaten(choices.accuracy, gaps)})


def _by_cutoff(context: Context, name: str) -> Iterator[Result | Detail]:
    data, role, attribute = context.data, context.plan.score, context.data.attribute(name)
    assert role is not None and data.score is not None
    people, rows = _scored(context, attribute, ~np.isnan(data.score))
    choices = along_cutoffs(people, role.cutoff, role.positive_when)
    gaps = choices.gaps(context.plan.min_group_size)
    smallest_gap_first = np.lexsort((-choices.accuracy, gaps))
    result = partial(_result, context, "cutoff_trade_off")
    if data.decision is not None:
        in_use = as_decided(people, data.decision[rows], None if context.plan.decision else role.cutoff)
        yield result("in_use", attribute, in_use, 0)
        if len(as_accurate := smallest_gap_first[choices.correct[smallest_gap_first] >= in_use.correct[0]]):
            yield result("no_less_accurate", attribute, choices, as_accurate[0])
        else:
            note = "No cutoff on the score is as accurate as the decisions made."
            yield Result("cutoff_trade_off", "no_less_accurate", attribute.name, note=note)
    yield result("most_accurate", attribute, choices, np.lexsort((gaps, -choices.accuracy))[0])
    yield _curve(context, "cutoff_trade_off", attribute, choices)


def _test_best_cutoff(context: Context, attribute: Attribute) -> Tested:
    """Chosen on a random half of the people, and tested on the other."""
    data, role = context.data, context.plan.score
    assert role is not None and data.score is not None
    favourable, merited = as_favourable(data, data.decision), as_favourable(data, data.outcome)
    rows = np.flatnonzero(~np.isnan(data.score) & (favourable >= 0))
    if not (merited[rows] >= 0).any():
        raise UndefinedError("Nobody with a score has a known outcome, so accuracy is undefined.")
    cutoffs = cutoffs_to_try(data.score[rows], data.row_counts[rows])
    passed = cutoffs_passed(data.score, cutoffs, role.positive_when)
    by_the_rule = selects_high(role.positive_when) == (data.plan.positive_is == "favourable")
    high_is_favoured = data.plan.high_score_is_favourable if role.cutoff is None else by_the_rule
    columns = [passed, attribute.codes, favourable, merited]
    choose, confirm = split_people(rows, columns, data.design, (0.5, 0.5), data.plan.seed)

    def decisions(part: Split, cutoff: int) -> FloatArray:
        return ((passed[part.rows] > cutoff) == high_is_favoured).astype(float)

    disparity, people = gap_to_narrow(data, attribute, choose), decided_people(data, attribute, choose)
    # A stricter cutoff helps nobody, and one that turns almost nobody down closes any gap by not deciding.
    now, tolerance = people.share_favoured(people.favourable), data.plan.repair.accuracy_tolerance
    allowed = [
        each for each in range(len(cutoffs)) if now <= people.share_favoured(decisions(choose, each)) <= (1 + now) / 2
    ]
    if not allowed:
        raise UndefinedError("No other cutoff favours more people while keeping half of the adverse decisions.")
    best = max(allowed, key=lambda cutoff: promise(people, decisions(choose, cutoff), disparity, tolerance))
    test = HeldOutTest(decided_people(data, attribute, confirm), decisions(confirm, best), disparity)
    return Tested(test, {"setting": cutoffs[best]})


def _cutoff_gain(context: Context) -> Iterator[Result]:
    tests: dict[str, Tested | str] = {}
    for index, attribute in enumerate(context.data.attributes):
        context.progress(index / len(context.data.attributes))
        try:
            tests[attribute.name] = _test_best_cutoff(context, attribute)
        except UndefinedError as reason:
            tests[attribute.name] = str(reason)
    return gain_rows("cutoff_gain", context.data, tests)


def _by_residualisation(context: Context, name: str) -> Iterator[Result | Detail]:
    data, role, attribute = context.data, context.plan.score, context.data.attribute(name)
    assert role is not None and data.decision is not None
    residual = residual_score(context, name)
    people, rows = _scored(context, attribute, ~np.isnan(residual))
    selected = int(data.decision[rows].sum())
    choices = along_residualisation(people, residual[rows], selected, high=selects_high(role.positive_when))
    for form, share in zip(RESIDUAL_FORMS, (0, 0.5, 1), strict=True):
        yield _result(context, "residual_trade_off", form, attribute, choices, choices.settings.tolist().index(share))
    yield _curve(context, "residual_trade_off", attribute, choices)


FURTHER_KEYS = (
    FurtherKey("setting", "The cutoff tried, or how much of the attribute's share is taken out"),
    FurtherKey("share_selected", "The share of people with a positive decision"),
    *with_interval("accuracy", "The share of decisions that match the outcome"),
)

METRICS: tuple[Metric, ...] = (
    Metric(
        key="cutoff_trade_off",
        title="Gap at another cutoff",
        explanation="The widest gap between two groups' rates of positive decisions, had the same score been cut "
        "at another value, with the accuracy that it would have had.",
        source="Corbett-Davies, Pierson, Feller, Goel and Huq, “Algorithmic decision making and the cost of fairness”",
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.OUTCOME),
        better="lower",
        unit="points",
        compute=partial(for_each_attribute, "cutoff_trade_off", CUTOFF_FORMS, _by_cutoff),
        forms=CUTOFF_FORMS,
        pace="slow",
    ),
    Metric(
        key="cutoff_gain",
        title="Gain from another cutoff",
        explanation="The gain in a group's impact ratio had the same score been cut at another value, chosen on half "
        "of the people and measured on the other half.",
        source="Black, Koepke, Kim, Barocas and Hsu, “Less Discriminatory Algorithms”",
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.DECISION, Need.OUTCOME, Need.BOTH_SIDES),
        better="lower",
        unit="ratio",
        compute=_cutoff_gain,
        honours=("cluster", "weight"),
        pace="slow",
    ),
    Metric(
        key="residual_trade_off",
        title="Gap as the score is residualised",
        explanation="The widest gap between two groups' rates of positive decisions, had part or all of the "
        "attribute's share been taken out of the score and the same number of people selected.",
        source=SOURCE,
        question=Question.ALTERNATIVES,
        needs=(Need.SCORE, Need.DECISION, Need.OUTCOME, Need.ROWS),
        better="lower",
        unit="points",
        compute=partial(for_each_attribute, "residual_trade_off", RESIDUAL_FORMS, _by_residualisation),
        fitted=Portion(forms=("half", "full")),
        corrections=refitted(Portion(forms=("half", "full"))),
        forms=RESIDUAL_FORMS,
        pace="slow",
    ),
)

"""Which inputs carry each gap in mean score: by the audited model, or by a stand-in that says how well it fits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.individuals.risk import SYSTEM_PARTS, checked_model
from fairdash.metrics.reproducing import Portion
from fairdash.models.base import Model
from fairdash.models.trials import CheckedModel
from fairdash.progress import Progress, part_of
from fairdash.stats.individuals.gap_parts import draw_evenly, gap_parts, overlapping, proxy_auc
from fairdash.stats.inference.folds import content_ranks

KEY, ATTRIBUTE, REMAINDER = "gap_part", "attribute", "remainder"
POOREST_FIT = 0.5
_PAIRS = 6000
_PAIRS_IN_ALL, _FEWEST_PAIRS = 36_000, 500
"""An attribute of many groups shares its pairs out among them."""
_PAIRS_FOR_EACH_PERSON = 10
_PEOPLE_COMPARED = 2000
"""From each group, for how well an input tells them apart, and for which inputs overlap."""


@dataclass(frozen=True, eq=False)
class _Scoring:
    """Something that scores rows made up from several people's inputs."""

    names: list[str]
    values: FloatArray
    """For each row of the dataset and each input, a number that is equal where the cells are."""
    score: Callable[[Progress, IntArray], FloatArray]
    """Given the row that each input is to come from."""
    fit: float | None = None
    """A stand-in's held-out R²."""
    overlaps: IntArray | None = None
    """For a stand-in, the first input of the set that each one overlaps with."""


def scoring_model(context: Context) -> CheckedModel | None:
    """The audited model, where there is one and it gives scores."""
    model = checked_model(context) if isinstance(context.system, Model) else None
    return model if model and model.before.scores is not None else None


@once(*SYSTEM_PARTS)
def model_inputs(context: Context) -> list[str]:
    """A function is handed every column. One that has no role in the plan is an input only if it moves a score."""
    model, plan = checked_model(context), context.plan
    people = np.argsort(model.before.scores, kind="stable")[:: len(model.people) // _PEOPLE_COMPARED + 1]  # type: ignore[arg-type]
    rows, listed = model.rows(people).reset_index(drop=True), {*plan.features, *plan.protected}
    own = model.answer(rows, context.progress).scores

    def moves_a_score(name: str) -> bool:
        turned = rows.assign(**{name: rows[name][::-1].reset_index(drop=True)})
        return not np.array_equal(model.answer(turned, context.progress).scores, own)  # type: ignore[arg-type]

    return [name for name in rows.columns if name in listed or moves_a_score(name)]


def _by_the_model(context: Context, model: CheckedModel) -> _Scoring:
    names, inputs = model_inputs(context), model.scorer.inputs.take(context.data.rows).reset_index(drop=True)
    if not names:
        raise UndefinedError("No input moves the model's score.")

    def score(progress: Progress, sources: IntArray) -> FloatArray:
        rows = inputs.take(sources[:, 0]).reset_index(drop=True)
        for name, source in zip(names, sources.T, strict=True):
            rows[name] = inputs[name].take(source).reset_index(drop=True)
        return np.asarray(model.answer(rows, lambda share: progress(0)).scores)

    def numbered(name: str) -> IntArray:
        """Groups go by their codes, so that renaming one changes no draw."""
        is_number = inputs[name].dtype.kind in "biuf"
        if name in context.plan.protected and not is_number:
            return context.data.attribute(name).codes
        return pd.factorize(inputs[name] if is_number else inputs[name].astype("str"), sort=True)[0]

    return _Scoring(names, np.column_stack([numbered(name) for name in names]), score)


def _by_a_stand_in(context: Context) -> _Scoring:
    if not context.plan.features:
        raise UndefinedError(f"Needs the audited model, or {Need.FEATURES.value}.")
    from fairdash.models.stand_in import fit_score_stand_in

    stand_in = fit_score_stand_in(context.data, context.progress)
    values, columns = stand_in.inputs, np.arange(len(stand_in.names))

    def score(progress: Progress, sources: IntArray) -> FloatArray:
        progress(0)
        return stand_in.predict(values[sources, columns])

    some = stand_in.trained_on[:: len(stand_in.trained_on) // _PEOPLE_COMPARED + 1]
    return _Scoring(stand_in.names, values, score, stand_in.fit, overlapping(values[some], stand_in.is_category))


def _form(column: str, attribute: Attribute) -> str:
    return (
        ATTRIBUTE if column == attribute.name else f"{column} (column)" if column in (ATTRIBUTE, REMAINDER) else column
    )


def _parts_of(context: Context, scoring: _Scoring, attribute: Attribute, ranked: IntArray) -> Iterator[Result]:
    data, seed = context.data, context.plan.seed
    assert data.score is not None
    masses = data.row_masses
    forms = [_form(name, attribute) for name in scoring.names]
    # An input that the model never reads carries none of the gap.
    unread = [form for name in (*data.plan.features, attribute.name) if (form := _form(name, attribute)) not in forms]
    codes = attribute.codes[ranked]
    reference = ranked[codes == attribute.reference]
    others = [group for group in range(len(attribute.labels)) if group != attribute.reference]
    for index, group in enumerate(others):
        members, report = ranked[codes == group], part_of(context.progress, index, len(others))
        names, size = (attribute.name, attribute.labels[group]), len(members)
        if not (size and len(reference)):
            yield Result(KEY, REMAINDER, *names, n=size, note="One of the two groups has nobody with a score.")
            continue
        own_mean, other_mean = (np.average(data.score[rows], weights=masses[rows]) for rows in (members, reference))
        common = {"small": size < data.plan.min_group_size} | (
            {} if scoring.fit is None else {"stand_in_r2": scoring.fit}
        )
        if scoring.fit is not None and scoring.fit < POOREST_FIT:
            note = "A stand-in fits the scores too poorly to split the gap: it needs the model, or more of its inputs."
            yield from (Result(KEY, form, *names, n=size, note=note, extra=common) for form in forms)
            yield Result(KEY, REMAINDER, *names, own_mean - other_mean, n=size, note=note, extra=common)
            continue
        pairs = min(_PAIRS, max(_PAIRS_IN_ALL // len(others), _FEWEST_PAIRS), _PAIRS_FOR_EACH_PERSON * len(ranked))
        drawn, partners = (rows[draw_evenly(masses[rows], pairs)] for rows in (members, reference))
        parts = gap_parts(partial(scoring.score, report), drawn, partners, len(forms), seed)
        if not np.isfinite(parts).all():
            yield Result(
                KEY, REMAINDER, *names, n=size, note="A mixture of two people's inputs gave an infinite score."
            )
            continue
        both = np.concatenate([rows[:: len(rows) // _PEOPLE_COMPARED + 1] for rows in (members, reference)])
        for place, (form, part) in enumerate(zip(forms, parts, strict=True)):
            extra: dict[str, float | str] = dict(common)
            if form != ATTRIBUTE:
                extra["proxy_auc"] = proxy_auc(scoring.values[both, place], attribute.codes[both] == group, seed)
            if scoring.overlaps is not None and (scoring.overlaps == scoring.overlaps[place]).sum() > 1:
                extra["overlaps"] = forms[scoring.overlaps[place]]
            yield Result(KEY, form, *names, part, n=size, extra=extra)
        yield from (Result(KEY, form, *names, 0.0, n=size, extra=common) for form in unread)
        yield Result(KEY, REMAINDER, *names, own_mean - other_mean - parts.sum(), n=size, extra=common)


@once(*SYSTEM_PARTS)
def _gap_parts(context: Context) -> list[Result]:
    data, steps = context.data, len(context.data.attributes) + 1
    assert data.score is not None
    preparing = context.part(0, steps)
    model = scoring_model(preparing)
    scoring = _by_the_model(preparing, model) if model else _by_a_stand_in(preparing)
    weights = [] if data.design.weights is None else [data.design.weights]
    ranked = np.argsort(content_ranks([data.score, *scoring.values.T, *weights]))
    ranked = ranked[~np.isnan(data.score[ranked])]
    return [
        row
        for step, attribute in enumerate(data.attributes, 1)
        for row in _parts_of(context.part(step, steps), scoring, attribute, ranked)
    ]


FURTHER_KEYS = (
    FurtherKey("stand_in_r2", "The share of the variation in held-out scores that a stand-in reproduces"),
    FurtherKey("proxy_auc", "How well the proxies, or the one input, tell the groups apart; 0.5 is not at all"),
    FurtherKey("overlaps", "The first of a set of inputs that say much the same, whose parts hold only as a sum"),
)

METRICS: tuple[Metric, ...] = (
    Metric(
        key=KEY,
        title="Each input's part of the gap in score",
        explanation="How much of the gap between a group's mean score and the reference group's comes through one "
        "input. With the remainder, the parts sum to the gap.",
        source="Lundberg, “Explaining Quantitative Measures of Fairness”",
        question=Question.INFLUENCE,
        needs=(Need.SCORE, Need.ROWS),
        better="nearer 0",
        unit="amount",
        compute=_gap_parts,
        honours=("cluster", "weight"),
        fitted=Portion(),
        pace="slow",
    ),
)

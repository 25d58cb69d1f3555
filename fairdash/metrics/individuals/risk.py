"""Discriminative risk: of the audited system where it can be reached, and otherwise of a stand-in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.narrowing import row_names
from fairdash.data.roles.design import Design
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import format_value
from fairdash.metrics.base import Detail, Headline, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.recorded import recorded_only
from fairdash.metrics.reproducing import Correction, Portion
from fairdash.models.answers import recorded_outcomes
from fairdash.models.base import Model
from fairdash.models.probe import Probe, lay_out_probe
from fairdash.models.returned import ReturnedProbe
from fairdash.models.trials import CheckedModel, Examination, Trial
from fairdash.progress import Progress, part_of
from fairdash.stats.individuals.swaps import DRAWS, Changes, count_changes
from fairdash.stats.inference.by_group import estimate_means
from fairdash.stats.inference.intervals import critical_z, wilson

FORMS = {
    "all_groups": "Decisions that change, over every other group",
    "reference_swap": "Decisions that change, to or from the reference group",
    "score_shift": "Average change in score",
}
SYSTEM_PARTS = ("score", "decision", "outcome", "features", "model")
UNMOVED = (
    "No answer changed at all, as happens when a system never reads the attribute. It may still act through proxies: "
    "see the protected share (R²_prot)."
)
COPIED = "A probe also reads 0 if each person's original score was copied to all their rows, which no check can show."
NO_DECISION = "The system's scores cannot be turned into the file's decisions. Set the cutoff that it uses."
NO_SCORE = "The system gives decisions, not a single score."


@dataclass(frozen=True)
class _Study:
    examination: Examination
    changes: Mapping[str | None, Changes]


@once(*SYSTEM_PARTS)
def checked_model(context: Context) -> CheckedModel:
    if not isinstance(context.system, Model):
        raise UndefinedError("Needs the model itself: a probe file answers only for swapped attributes.")
    return CheckedModel.check(context.system, context.data, context.progress)


@once("score", "decision", "outcome", "features", "other_scores")
def probe_for(context: Context) -> Probe:
    return lay_out_probe(recorded_only(context).data)


@once(*SYSTEM_PARTS)
def examined(context: Context) -> Examination:
    """Raises `InputError` unless the model or probe reproduces the data."""
    if isinstance(context.system, ReturnedProbe):
        return context.system.examination(context.data, context.progress)
    return checked_model(context).examination()


@once(*SYSTEM_PARTS)
def _audited(context: Context) -> _Study:
    examination = examined(context.reporting_to(lambda share: context.progress(0)))
    return _study(context.data, examination, context.progress)


def _study(data: Dataset, examination: Examination, progress: Progress) -> _Study:
    outcomes = recorded_outcomes(data)
    changes = {}
    for number, trial in enumerate(examination.trials):
        changes[trial.name] = measure_trial(
            examination,
            trial,
            None if outcomes is None else outcomes[examination.people[trial.members]],
            part_of(progress, number, len(examination.trials)),
        )
    return _Study(examination, changes)


def measure_trial(examination: Examination, trial: Trial, outcomes: IntArray | None, progress: Progress) -> Changes:
    before = examination.before.take(trial.members)
    return count_changes(
        trial.swaps,
        before,
        lambda swap, targets, progress: examination.answer(trial, swap, targets, progress) if len(targets) else before,
        outcomes,
        progress,
    )


def risk_results(
    metric: str, data: Dataset, examination: Examination, trial: Trial, changes: Changes
) -> Iterator[Result]:
    """The three forms. An interval says how far the figure might differ among other people like these."""
    people, before = len(trial.members), examination.before
    design, notes = data.design.take(examination.people[trial.members]), []
    if examination.sampled_from:
        notes.append(f"From a random sample of {len(examination.people):,} of {examination.sampled_from:,} people.")
    if trial.swaps.sampled:
        notes.append(f"From {DRAWS} random swaps for each person, of {trial.swaps.possible:,} possible.")
    sampled = bool(notes)
    unmoved = not (changes.flipped.any() or changes.shift.any())
    if unmoved and metric == "discriminative_risk":
        notes += [UNMOVED, COPIED] if examination.is_probe else [UNMOVED]
    by_form = zip(FORMS, (changes.flipped, changes.flipped_by_reference_rule, changes.shift), strict=True)
    for form, values in by_form:
        result = Result(metric, form, trial.name, n=people, note="Nobody with an answer has a known group.")
        is_shift = form == "score_shift"
        if (before.scores if is_shift else before.decisions) is None:
            yield replace(result, note=NO_SCORE if is_shift else NO_DECISION)
        elif not np.isfinite(values).all():
            yield replace(result, note="A swap gave an infinite score.")
        elif not people:
            yield result
        else:
            value, low, high = _average(values, design, is_share=not is_shift)
            extra: dict[str, float | str] = {"unit": "number"} if is_shift else {"affected": int((values > 0).sum())}
            extra["sampled"] = sampled
            yield replace(result, value=value, low=low, high=high, note=" ".join(notes) or None, extra=extra)


def _average(values: FloatArray, design: Design, *, is_share: bool) -> tuple[float, float, float]:
    """With its interval."""
    if design.is_simple:
        return (float(values.mean()), *(_share_interval(values) if is_share else _mean_interval(values)))
    figure = estimate_means(values, np.zeros(len(values), int), 1, design, is_rate=is_share).interval().take(0)
    return float(figure.value), float(np.maximum(figure.low, 0)), float(figure.high)


def _share_interval(shares: FloatArray) -> tuple[float, float]:
    """Wilson's, by person. Shares between 0 and 1 vary less than the 0s and 1s that it assumes, so it errs wide."""
    interval = wilson(shares.sum(), len(shares))
    return float(interval.low), float(interval.high)


def _mean_interval(values: FloatArray) -> tuple[float, float]:
    if len(values) < 2:
        return np.nan, np.nan
    reach = critical_z() * values.std(ddof=1) / np.sqrt(len(values))
    return max(0.0, values.mean() - reach), values.mean() + reach


def _report(metric: str, data: Dataset, study: _Study) -> Iterator[Result | Detail]:
    examination, outcomes = study.examination, recorded_outcomes(data)
    if examination.notes:
        yield Detail(f"{metric}_checks", None, {"note": examination.notes})
    for trial in examination.trials:
        changes = study.changes[trial.name]
        yield from risk_results(metric, data, examination, trial, changes)
        decisions = examination.before.take(trial.members).decisions
        if decisions is None:
            continue
        if changes.moves is not None:
            yield _moves(metric, data, trial, changes.moves)
        if outcomes is not None and (known := (own := outcomes[examination.people[trial.members]]) >= 0).any():
            weights = data.design.take(examination.people[trial.members][known]).weights
            before, after = (
                np.average(right[known], weights=weights) for right in (decisions == own, changes.right_after)
            )
            yield Detail(f"{metric}_accuracy", trial.name, {"before": [before], "after": [after], "n": [known.sum()]})


def _moves(metric: str, data: Dataset, trial: Trial, moves: IntArray) -> Detail:
    """One row for each ordered pair of groups, in the attribute's own order."""
    (one,) = trial.destinations
    order = np.argsort(one.groups)
    source, target = (order[index] for index in np.nonzero(~np.eye(len(order), dtype=bool)))
    labels = np.array(one.labels, dtype=object)
    falls, rises = moves[:, source, target]
    columns = {
        "group": labels[source],
        "to": labels[target],
        "n": np.bincount(trial.swaps.groups[:, 0], minlength=len(order))[source],
        "changed": falls + rises,
    }
    if data.classes("decision") is None:
        better, worse = (rises, falls) if data.plan.positive_is == "favourable" else (falls, rises)
        columns |= {"better": better, "worse": worse}
    return Detail(f"{metric}_moves", trial.name, columns)


def _discriminative_risk(context: Context) -> Iterable[Result | Detail]:
    return _report("discriminative_risk", context.data, _audited(context))


def _stand_in_risk(context: Context) -> Iterable[Result | Detail]:
    if not context.plan.model.stand_in:
        raise UndefinedError("Needs the stand-in to be switched on, on the Individuals page or in the plan file.")
    return _stand_in_rows(context)


@once(*SYSTEM_PARTS)
def _stand_in_rows(context: Context) -> list[Result | Detail]:
    from fairdash.models.stand_in import fit_stand_in

    data, progress = context.data, context.progress
    real = fit_stand_in(data, part_of(progress, 0, 4))
    rows = list(_report("stand_in_risk", data, _study(data, real.examination, part_of(progress, 1, 4))))
    noise = fit_stand_in(data, part_of(progress, 2, 4), shuffled=True).examination
    shuffled = _report("stand_in_risk", data, _study(data, noise, part_of(progress, 3, 4)))
    chance = {row.key: row.value for row in shuffled if isinstance(row, Result)}
    caveat = (
        "Describes a stand-in that fairdash fitted, not the audited system. It agrees with "
        f"{format_value(real.agreement, 'share')} of held-out decisions."
    )

    def marked(row: Result) -> Result:
        # An interval would speak for the sample of people alone, when the stand-in itself is the larger doubt.
        extra = {**row.extra, "shuffled": chance[row.key], "agreement": real.agreement, "guessing": real.guessing}
        return replace(row, low=None, high=None, note=" ".join(filter(None, [caveat, row.note])), extra=extra)

    return [marked(row) if isinstance(row, Result) and row.value is not None else row for row in rows]


@once(*SYSTEM_PARTS)
def flipped_people(context: Context, attribute: str | None) -> pd.DataFrame:
    """The rows whose decision a swap changes, each with one such swap, the largest change in score first."""
    data, study = context.data, _audited(context)
    trial = next(trial for trial in study.examination.trials if trial.name == attribute)
    changes = study.changes[attribute]
    found = np.flatnonzero(changes.example[:, 0] >= 0)
    before, after = study.examination.before.take(trial.members[found]), changes.example_answers.take(found)
    people = study.examination.people[trial.members[found]]

    def named(groups: IntArray) -> list[str]:
        parts = [np.array(one.labels, object)[column] for one, column in zip(trial.destinations, groups.T, strict=True)]
        return [", ".join(labels) for labels in zip(*parts, strict=True)]

    frame = row_names(data, people)
    frame["Group"], frame["Changed to"] = named(trial.swaps.groups[found]), named(changes.example[found])
    frame["Decision"], frame["Decision after"] = (decision_names(data)[side.decisions] for side in (before, after))
    order = np.arange(len(found))
    if before.scores is not None and after.scores is not None:
        frame["Score"], frame["Score after"] = before.scores, after.scores
        order = np.argsort(-np.abs(after.scores - before.scores), kind="stable")
    features = [name for name in data.plan.features if name != data.plan.identifier]
    own = data.table.frame[features].take(data.rows[people]).reset_index(drop=True)
    return frame.join(own, suffixes=("", " (in the file)")).take(order).reset_index(drop=True)


def decision_names(data: Dataset) -> np.ndarray:
    if (classes := data.classes("decision")) is not None:
        return np.array([*classes.labels, "(a class that is not in the file)"], object)
    return np.array(["adverse", "favourable"] if data.plan.positive_is == "favourable" else ["favourable", "adverse"])


def _reads_a_restatement(context: Context) -> bool:
    """A probe is read as it was sent, so only a live model is asked anything new."""
    try:
        return any(checked_model(context).restated.values())
    except InputError:
        return False


KEPT_IN_STEP = Correction(
    format=2,
    why="An input that restates an attribute, such as an age band, was left as it was, and now changes along with it.",
    applies=_reads_a_restatement,
)

REDEALT = Correction(
    format=3,
    why="With weights or clusters, the folds of a fitted model depended on the order of the file's rows.",
    applies=lambda context: not context.data.design.is_simple,
)

_SOURCE = "Bian and Zhang, “Increasing Fairness via Combination with Learning Guarantees”"

_HEADLINES = (
    Headline(
        "all_groups",
        "Decisions that flip (DR)",
        "Discriminative risk: the share of people whose decision changes when only this attribute is changed.",
    ),
)

FURTHER_KEYS = (
    FurtherKey("affected", "How many people's decision changes under at least one swap"),
    FurtherKey("sampled", "Whether the figure comes from a sample of the people or of the swaps"),
    FurtherKey("unit", "The figure's unit, where that is not the measure's"),
    FurtherKey("shuffled", "A stand-in's figure with the attributes dealt out at random"),
    FurtherKey("agreement", "The share of held-out decisions that a stand-in gets right"),
    FurtherKey("guessing", "The same share for always giving the commonest decision"),
)

METRICS: tuple[Metric, ...] = (
    Metric(
        key="discriminative_risk",
        headlines=_HEADLINES,
        title="Discriminative risk (DR)",
        explanation=(
            "The share of people whose decision changes when their protected attribute is changed and nothing else is. "
            "It shows direct use of the attribute, and is 0 for a system that works only through proxies."
        ),
        source=_SOURCE,
        question=Question.INDIVIDUALS,
        needs=(Need.SYSTEM, Need.ROWS),
        better="lower",
        unit="share",
        forms=FORMS,
        compute=_discriminative_risk,
        honours=("cluster", "weight"),
        corrections=(KEPT_IN_STEP,),
        pace="slow",
    ),
    Metric(
        key="stand_in_risk",
        title="Risk of a stand-in model",
        explanation=(
            "Discriminative risk of a model that fairdash fits to the file's decisions. It can be far from the audited "
            "system's in either direction, so it is a reason to ask for a probe and never a finding."
        ),
        source=_SOURCE,
        question=Question.INDIVIDUALS,
        needs=(Need.DECISION_CLASSES, Need.FEATURES, Need.ROWS),
        better="lower",
        unit="share",
        forms=FORMS,
        compute=_stand_in_risk,
        honours=("cluster", "weight"),
        fitted=Portion(),
        corrections=(REDEALT,),
        pace="slow",
    ),
)

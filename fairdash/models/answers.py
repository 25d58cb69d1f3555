"""Read a system's output as scores and decisions, after checking that it gives back the file's own."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.cells import cell_text
from fairdash.data.columns.values import cell_key
from fairdash.data.dataset import Dataset
from fairdash.data.roles.labels import apply_cutoff
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import plural
from fairdash.models.base import Output
from fairdash.stats.individuals.swaps import Answers

_MOST_DECIMALS = 10
_ARITHMETIC_SLACK = 1e-5
"""Relative to the scores' size: single precision on another machine does not give the same last digits."""

_COARSEST_ROUNDING = 0.025
"""Of the range of the file's scores."""

_Decide = Callable[[Output], IntArray]


@dataclass(frozen=True)
class _Rule:
    decide: _Decide
    score_column: int | None = None
    note: str = ""


@dataclass(frozen=True)
class Reader:
    """How one system's output becomes answers."""

    score_column: int | None
    decide: _Decide | None
    notes: tuple[str, ...]
    """What was checked, and anything that had to be inferred."""

    def __call__(self, output: Output) -> Answers:
        scores = None if self.score_column is None else output[:, self.score_column].astype(float)
        return Answers(scores, self.decide(output) if self.decide else None)


def recorded_decisions(data: Dataset) -> IntArray | None:
    """The file's decisions, as classes where the plan has several; −1 where there is none."""
    classes = data.classes("decision")
    return data.decision if classes is None else classes.codes


def recorded_outcomes(data: Dataset) -> IntArray | None:
    """The outcomes, numbered as the decisions are. A class that is never decided has a number of its own."""
    decided, happened = data.classes("decision"), data.classes("outcome")
    if decided is None:
        return data.outcome
    if happened is None:
        return None
    keys = [cell_key(label) for label in decided.labels]
    numbers = [keys.index(key) if key in keys else np.iinfo(np.int32).max for key in map(cell_key, happened.labels)]
    return np.array([*numbers, -1])[happened.codes] if set(numbers) & set(range(len(keys))) else None


def answered_people(data: Dataset) -> IntArray:
    """Those to whom the system gave a score or, in a file without scores, a decision."""
    decisions = recorded_decisions(data)
    if data.score is not None:
        people = np.flatnonzero(~np.isnan(data.score))
    elif decisions is not None:
        people = np.flatnonzero(decisions >= 0)
    else:
        raise UndefinedError("Needs a score or a decision column, against which to check the system.")
    if not people.size:
        raise UndefinedError("None of the rows audited has a score or decision against which to check the system.")
    return people


def tidy_output(output: Output, rows: int, description: str) -> Output:
    """As numbers (rows, outputs), or as labels (rows, 1)."""
    if output.shape[:1] != (rows,) or output.ndim > 2 or not output.size:
        raise InputError(
            f"The {description} must give one answer for each row, but gave shape {output.shape} for {rows:,} rows."
        )
    if gaps := int(pd.isna(output).reshape(rows, -1).any(axis=1).sum()):
        raise InputError(f"The {description} gave no answer for {plural(gaps, 'row')} of the {rows:,} put to it.")
    if output.dtype.kind == "O":
        output = pd.DataFrame(output).infer_objects().to_numpy()
    return output.reshape(rows, -1).astype(float if output.dtype.kind in "biuf" else object, copy=False)


def fit_reader(
    data: Dataset, people: IntArray, output: Output, description: str, name_row: Callable[[int], str], allowed: int = 0
) -> Reader:
    """Find the reading of `output`, given for `people` as they are, that reproduces the file.

    Raises `InputError` if more than `allowed` rows disagree under every reading.
    """
    recorded = recorded_decisions(data)
    decisions = None if recorded is None else recorded[people]

    def misses(rule: _Rule) -> BoolArray:
        return (decisions >= 0) & (rule.decide(output) != decisions) if decisions is not None else np.ones(0, bool)

    def best(rules: Iterator[_Rule]) -> _Rule | None:
        return min(rules, key=lambda rule: misses(rule).sum(), default=None)

    complaint = None
    if data.score is not None and output.dtype != object:
        scores = data.score[people]
        match = _match_scores(scores, output)
        column, decimals = match.column, _decimals(scores)
        if match.wrong.sum() <= allowed and not match.too_coarse:
            notes = [_agreement(description, "scores", match.wrong)]
            notes += [f"Its scores are {match.rounding}."] if match.rounding else []
            rule = best(_score_rules(data, output, column, decimals, decisions))
            if rule and (differing := int(misses(rule).sum())) > allowed:
                if data.plan.score and data.plan.score.cutoff is not None:
                    notes.append(f"Decisions here follow the cutoff; the file's differ in {plural(differing, 'row')}.")
                else:
                    rule = None
            notes += [rule.note] if rule and rule.note else []
            return Reader(column, rule.decide if rule else None, tuple(notes))
        rows = np.flatnonzero(match.wrong)
        examples = [f"{name_row(row)} has {output[row, column]:.6g} for {scores[row]:.6g}" for row in rows[:3]]
        complaint = _disagreement(description, "scores", len(rows), len(people), examples)
        if len(rows) <= allowed:
            complaint = InputError(
                f"The {description} gives scores {match.rounding}, which would hide small changes. "
                "Ask for them in full."
            )
    # Where the file has scores, only a system that gives bare decisions is excused from matching them.
    gives_labels = output.dtype == object or (output.shape[1] == 1 and np.isin(output, (0, 1)).all())
    rule = best(_decision_rules(data, output, decisions)) if decisions is not None else None
    if rule and (gives_labels or not complaint):
        rows = np.flatnonzero(misses(rule))
        if len(rows) <= allowed:
            notes = [_agreement(description, "decisions", misses(rule)), rule.note]
            return Reader(rule.score_column, rule.decide, tuple(filter(None, notes)))
        examples = [f"{name_row(row)} has “{cell_text(output[row, -1])}”" for row in rows[:3]]
        complaint = _disagreement(description, "decisions", len(rows), len(people), examples)
    raise complaint or InputError(f"The {description} gives labels, but the file has only scores. Set a cutoff.")


@dataclass(frozen=True)
class _Match:
    """The column of a system's output that comes closest to the file's scores."""

    column: int
    wrong: BoolArray
    rounding: str = ""
    """In words, where the output agrees only once its own rounding is allowed for."""
    too_coarse: bool = False


def _match_scores(scores: FloatArray, output: Output) -> _Match:
    in_file, in_output = _decimals(scores), _decimals(output)
    slack = _ARITHMETIC_SLACK * np.maximum(np.abs(scores), np.abs(scores).mean())
    slack += 0 if in_file is None else 0.5 / 10**in_file
    excess = np.abs(output - scores[:, None]) - slack[:, None]
    is_coarser = in_output is not None and (in_file is None or in_output < in_file)
    step = 1 / 10**in_output if in_output is not None and is_coarser else 0.0
    wrong = excess > step / 2
    column = min(reversed(range(output.shape[1])), key=lambda column: wrong[:, column].sum())
    if in_output is None or not step or (excess[:, column] <= 0).all():
        return _Match(column, wrong[:, column])
    rounding = f"rounded to {plural(in_output, 'decimal place')}"
    return _Match(column, wrong[:, column], rounding, too_coarse=step > _COARSEST_ROUNDING * float(np.ptp(scores)))


def _decimals(scores: FloatArray) -> int | None:
    """How many decimals some scores were rounded to, if they were."""
    fits = (d for d in range(_MOST_DECIMALS + 1) if np.allclose(scores.round(d), scores, rtol=1e-12, atol=0))
    return next(fits, None)


def _agreement(description: str, what: str, wrong: BoolArray) -> str:
    rows = f"all but {int(wrong.sum()):,} of" if wrong.any() else "all"
    return f"The {description} reproduces the file's {what} in {rows} {plural(len(wrong), 'row')} checked."


def _disagreement(description: str, what: str, wrong: int, rows: int, examples: list[str]) -> InputError:
    return InputError(
        f"The {description} does not reproduce the file's own {what}: {wrong:,} of {plural(rows, 'unchanged row')} "
        f"{'differs' if wrong == 1 else 'differ'} ({'; '.join(examples)}). It may be another version of the system, "
        "or the inputs may be prepared differently. Figures from it would not describe the audited system."
    )


def _score_rules(
    data: Dataset, output: Output, column: int, decimals: int | None, decisions: IntArray | None
) -> Iterator[_Rule]:
    role = data.plan.score
    if data.classes("decision") is not None and decisions is not None:
        yield from _class_rules(data, output, decisions)
    elif role and role.cutoff is not None:
        yield _Rule(lambda output: apply_cutoff(output[:, column], role))
        if decimals is not None:
            note = "Scores are rounded as in the file before the cutoff is applied."
            yield _Rule(lambda output: apply_cutoff(output[:, column].round(decimals), role), note=note)
    elif decisions is not None:
        yield from _threshold_rules(output, column, decisions)


def _decision_rules(data: Dataset, output: Output, decisions: IntArray) -> Iterator[_Rule]:
    if data.classes("decision") is not None:
        yield from _class_rules(data, output, decisions)
        return
    numeric = output.dtype != object
    if output.shape[1] == 1 and (not numeric or (output == output.round()).all()):
        role = data.plan.decision
        for positive in ({cell_key(text) for text in role.positive} if role else set(), {"1"}):
            yield _Rule(_by_label(lambda key, positive=positive: int(key in positive)))  # type: ignore[misc]
    if numeric:
        for column in reversed(range(output.shape[1])):
            yield from _threshold_rules(output, column, decisions)


def _threshold_rules(output: Output, column: int, decisions: IntArray) -> Iterator[_Rule]:
    """A half, as classifiers use; otherwise the point at which the file's decisions turn, if there is one."""

    def rule(sign: int, cutoff: float, note: str = "") -> _Rule:
        return _Rule(lambda output: (sign * output[:, column] > sign * cutoff).astype(int), column, note)

    if output[:, column].min() >= 0 and output[:, column].max() <= 1:
        yield from (rule(sign, 0.5, "No cutoff was set; one of 0.5 gives the file's decisions.") for sign in (1, -1))
    for sign in (1, -1):
        negative, positive = (sign * output[decisions == side, column] for side in (0, 1))
        if negative.size and positive.size and negative.max() < positive.min():
            low, high = sorted([sign * negative.max(), sign * positive.min()])
            note = f"No cutoff was set; the file's decisions turn between {low:.6g} and {high:.6g}, so halfway is used."
            yield rule(sign, (low + high) / 2, note)
    yield rule(1, 0.5)


def _class_rules(data: Dataset, output: Output, decisions: IntArray) -> Iterator[_Rule]:
    classes = data.classes("decision")
    assert classes is not None
    if output.shape[1] == 1:
        numbers = {cell_key(label): number for number, label in enumerate(classes.labels)}
        # A class that only a swap brings out still has to count as a change.
        yield _Rule(_by_label(lambda key: numbers.get(key, len(numbers))))
        if output.dtype == object or not ((output == output.round()) & (output >= 0) & (output < 1000)).all():
            return

    def position(output: Output) -> IntArray:
        return output.argmax(axis=1) if output.shape[1] > 1 else output[:, 0].astype(int)

    # A model numbers its classes without naming them, so each takes the name that the file gives its rows.
    known = decisions >= 0
    names = pd.crosstab(position(output)[known], decisions[known]).idxmax(axis=1) if known.any() else pd.Series()
    yield _Rule(lambda output: names.reindex(position(output), fill_value=len(classes.labels)).to_numpy())


def _by_label(number: Callable[[str], int]) -> _Decide:
    def decide(output: Output) -> IntArray:
        codes, labels = pd.factorize(output[:, 0])
        return np.array([number(cell_key(cell_text(label))) for label in labels])[codes]

    return decide

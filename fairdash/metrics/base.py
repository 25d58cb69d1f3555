"""What a measure is, and the two shapes in which it answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import pandas as pd

from fairdash.data.roles.amounts import score_is_the_result
from fairdash.errors import UndefinedError
from fairdash.formatting import Unit
from fairdash.metrics.context import Context
from fairdash.metrics.one_sided import one_sided_outcomes
from fairdash.metrics.reproducing import Correction, Portion
from fairdash.plan import Plan

ScopeNames = Mapping[str, str]
"""Which part of an audit a figure is for, such as `{"job": "Nurse"}` or `{"stage": "Interview"}`."""
ScopeKey = tuple[tuple[str, str], ...]
SYSTEM = "system"
"""The name, in a scope, of another system's score."""
_MOST_QUICK_ROWS = 200_000
NEEDS_RECORDED = "Needs recorded groups, and cannot be taken on estimated ones."


def scope_key(scope: ScopeNames | ScopeKey | None) -> ScopeKey:
    """A scope in a form that can be hashed. That of the whole file is empty."""
    return tuple(sorted(dict(scope).items())) if scope else ()


class Key(tuple[Any, ...]):
    """The names that identify a figure: a tuple of four, with the scope as a fifth only where there is one."""

    def __new__(
        cls, metric: str, form: str | None, attribute: str | None, group: str | None, scope: ScopeKey = ()
    ) -> Key:
        names = (metric, form, attribute, group)
        return super().__new__(cls, (*names, scope) if scope else names)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    metric = property(itemgetter(0))
    form = property(itemgetter(1))
    attribute = property(itemgetter(2))
    group = property(itemgetter(3))

    @property
    def scope(self) -> ScopeKey:
        return self[4] if len(self) > 4 else ()

    def __str__(self) -> str:
        names = (self.metric, self.form, self.attribute, self.group, *(f"{name} {value}" for name, value in self.scope))
        return ", ".join(filter(None, names))


def plain(value: Any) -> Any:
    """A value as strict JSON can hold it: no NumPy types, and None for what is not a finite number."""
    if value is None or value is pd.NA:
        return None
    if isinstance(value, (float, np.floating)):
        return float(value) if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


@dataclass(frozen=True)
class Result:
    """One figure. An undefined value is None, and `note` says why."""

    metric: str
    form: str | None = None
    attribute: str | None = None
    """None for all protected attributes together."""
    group: str | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    n: int | None = None
    note: str | None = None
    extra: Mapping[str, int | float | str | bool | None] = field(default_factory=dict)
    """Further keys of the saved row, such as `p_holm`, `chance`, `count` and `small`."""
    scope: ScopeNames | None = None
    """None for the whole file."""

    def __post_init__(self) -> None:
        fields = vars(self)
        for name in ("value", "low", "high", "p", "n"):
            fields[name] = plain(fields[name])
        fields["extra"] = {name: plain(value) for name, value in self.extra.items()}
        if self.value is None and not self.note:
            raise ValueError(f"An undefined {self.metric} needs its reason.")

    @property
    def key(self) -> Key:
        return Key(self.metric, self.form, self.attribute, self.group, scope_key(self.scope))

    def in_scope(self, scope: ScopeNames | None) -> Result:
        """As `replace`, without going over the figures again, for the tens of thousands of rows of many segments."""
        placed = object.__new__(Result)
        vars(placed).update(vars(self), scope=scope)
        return placed

    def number(self, key: str) -> float | None:
        """One of its further figures, if it has it."""
        value = self.extra.get(key)
        return None if value is None or isinstance(value, str) else value


@dataclass(frozen=True)
class Detail:
    """A small summary table behind a chart, such as a curve. It never holds an individual's row."""

    name: str
    attribute: str | None
    columns: Mapping[str, Any]
    """Column name to values, in anything that can be iterated over; kept as lists."""
    scope: ScopeNames | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", {name: [plain(v) for v in values] for name, values in self.columns.items()})
        if len({len(values) for values in self.columns.values()}) > 1:
            raise ValueError(f"the columns of the table {self.name} differ in length")

    @property
    def key(self) -> tuple[str, str | None, ScopeKey]:
        return self.name, self.attribute, scope_key(self.scope)


Compute = Callable[[Context], Iterable[Result | Detail]]


def for_each_attribute(
    key: str,
    forms: Iterable[str | None],
    rows: Callable[[Context, str], Iterable[Result | Detail]],
    context: Context,
) -> Iterator[Result | Detail]:
    """A measure's rows for each protected attribute or, where it is undefined for one, the reason in each form."""
    for part, name in context.in_turn(context.plan.protected):
        part.progress(0)
        try:
            yield from rows(part, name)
        except UndefinedError as reason:
            yield from (Result(key, form, name, note=str(reason)) for form in forms)


def has_many_rows(context: Context) -> bool:
    """Whether sorting the rows, or going over them for each group, would keep a page waiting."""
    return len(context.data) > _MOST_QUICK_ROWS


def has_many_scores_behind_decisions(context: Context) -> bool:
    """The same, for a measure of scores that are only a step to the decisions, whose findings can come first."""
    return has_many_rows(context) and not score_is_the_result(context.plan)


class Need(Enum):
    """An input that a measure cannot do without; the value says what to add."""

    DECISION = "a decision column, or a cutoff for the score"
    SCORE = "a score column"
    MEDIAN = "a score column to take the median of"
    MEAN = "a score column to take the average of"
    OUTCOME = "an outcome column (what really happened)"
    BOTH_SIDES = "outcomes for people on both sides of the decision"
    FEATURES = "features (the system's other inputs)"
    STRATA = "strata (columns within which to compare like with like)"
    CONTROLS = "controls (legitimate factors to hold equal)"
    DECISION_OR_SCORE = "a decision or a score"
    SOME_OUTCOME = "an outcome column (what really happened), as yes or no or as a number"
    SYSTEM = "the audited system, as a model file or a scored probe file"
    ROWS = "individual rows rather than counts"
    DECISION_CLASSES = "a decision column (of two classes or more), or a cutoff for the score"
    OUTCOME_CLASSES = "an outcome column (what really happened, in two classes or more)"

    def is_met(self, context: Context) -> bool:
        data, plan = context.data, context.plan
        return {
            Need.DECISION: data.decision is not None,
            Need.SCORE: data.score is not None,
            Need.MEDIAN: data.score is not None,
            Need.MEAN: data.score is not None,
            Need.OUTCOME: data.outcome is not None,
            Need.BOTH_SIDES: not one_sided_outcomes(context),
            Need.FEATURES: bool(plan.features),
            Need.STRATA: bool(plan.strata),
            Need.CONTROLS: bool(plan.controls),
            Need.DECISION_OR_SCORE: data.decision is not None or data.score is not None,
            Need.SOME_OUTCOME: plan.outcome is not None or bool(plan.other_outcomes),
            Need.SYSTEM: context.system is not None,
            Need.ROWS: data.counts is None,
            Need.DECISION_CLASSES: data.decision is not None or plan.decision is not None,
            Need.OUTCOME_CLASSES: "outcome" in data.labels,
        }[self]


class Question(Enum):
    """What a measure helps to answer."""

    SELECTION = "Are groups selected at the same rate?"
    ERRORS = "Do mistakes fall on groups evenly?"
    MEANING = "Does a score or decision mean the same for every group?"
    INDIVIDUALS = "Are similar people treated alike?"
    INFLUENCE = "Does the attribute shape the result, directly or through proxies?"
    PROCESS = "Is the way of deciding acceptable?"
    ALTERNATIVES = "Was a smaller gap within reach?"
    DATA = "Who is in the data?"


@dataclass(frozen=True)
class Headline:
    """A form of a measure that is a row of the side-by-side comparison."""

    form: str | None
    title: str
    meaning: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric:
    """A measure: what it means, what it needs and how to compute it."""

    key: str
    title: str
    explanation: str
    """One or two plain sentences on what the number means."""
    source: str
    question: Question
    needs: tuple[Need, ...]
    better: Literal["lower", "higher", "nearer 0", "nearer 1"] | None
    unit: Unit
    compute: Compute
    """Raises `UndefinedError` when it has nothing at all to report."""
    forms: Mapping[str, str] = field(default_factory=dict)
    """Each form's key and plain title."""
    form_units: Mapping[str, Unit] = field(default_factory=dict)
    """For the forms whose unit is not `unit`."""
    pace: Literal["quick", "slow", "on request"] = "quick"
    """Quick measures are computed before a page draws, and slow ones in the background."""
    is_large: Callable[[Context], bool] | None = None
    """Whether a set-up gives a quick measure so much work that it is paced as a slow one."""
    refine: Compute | None = None
    """Slower work that may follow once every estimate is in. Its rows replace those with the same key."""
    honours: tuple[Literal["cluster", "weight", "estimated"], ...] = ()
    """Which of these it allows for. Its figures say so where it ignores clusters or weights, and unless it allows for
    estimated groups it is never shown them."""
    repeated_for: tuple[Literal["segment", "stage"], ...] = ()
    """The parts of an audit for which it is taken again. A segment may be a period."""
    findings_need: tuple[str, ...] = ()
    """Quick measures without which its figures give no finding. They are computed with it, even if not asked for."""
    headlines: tuple[Headline, ...] = ()
    settings: Callable[[Plan], Iterable[tuple[str, str]]] | None = None
    """Its own settings in plain words, each as a label and a value, for the report's record."""
    fitted: Portion | None = None
    """What comes from a fitted model, and so may move a little between versions of the libraries."""
    corrections: tuple[Correction, ...] = ()

    def is_quick(self, context: Context) -> bool:
        return self.pace == "quick" and not (self.is_large and self.is_large(context))

    def unit_of(self, form: str | None) -> Unit:
        return self.form_units.get(form or "", self.unit)

    def design_caution(self, plan: Plan) -> str | None:
        """What the plan says of its rows that this measure does not allow for."""
        cautions = []
        if plan.weight and "weight" not in self.honours:
            cautions.append("Sampling weights are not applied, so this describes the rows in the file.")
        if plan.cluster and "cluster" not in self.honours:
            cautions.append("Clusters are not allowed for, so any interval, p-value or chance level may be too sure.")
        return " ".join(cautions) or None

    def lacking(self, context: Context) -> str | None:
        """What to add before this can be computed, if anything."""
        if "estimated" not in self.honours and all(map(context.plan.is_estimated, context.plan.protected)):
            return NEEDS_RECORDED
        unmet = [need.value for need in self.needs if not need.is_met(context)]
        if not unmet and Need.SCORE in self.needs and context.data.exact_score is None:
            return "Needs each person's own score, and this file was too large to load, so they were counted in bands."
        return f"Needs {'; and '.join(unmet)}." if unmet else None

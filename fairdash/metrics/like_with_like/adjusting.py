"""One attribute's regression on the controls, reduced to what an audit keeps."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fairdash.data.roles.controls import Control, is_numeric_control, read_control
from fairdash.errors import UndefinedError
from fairdash.metrics.context import Context, once
from fairdash.metrics.like_with_like.regressions import Comparable, GroupRow, comparable, group_row
from fairdash.metrics.like_with_like.responses import Response, response_values
from fairdash.metrics.reproducing import Correction
from fairdash.stats.like_with_like.regression.accounts import Accounts, Decomposition
from fairdash.stats.like_with_like.regression.coefficients import coefficients
from fairdash.stats.like_with_like.regression.curves import MOST_KNOTS, knots_for
from fairdash.stats.like_with_like.regression.fit import Fit, fit
from fairdash.stats.like_with_like.regression.gaps import FittedGap, group_gap
from fairdash.stats.like_with_like.regression.matrix import MOST_TERMS, Term, base_level, build_matrix

TableRow = dict[str, Any]

_NO_OVERLAP = "The controls tell this group from the reference exactly, so nobody is alike enough to compare."
_AMPLE_CASES_PER_TERM = 10
_MOST_LEVELS_LISTED = 200
# Work is counted in multiplications of one Newton step, and the rest of a fit as its equivalent in those.
_MOST_QUICK_PRODUCTS = 1e9
_PRODUCTS_A_GROUP = 100
_GROUPS_A_FIT = 20
_MOST_LEVELS_COUNTED_DENSE = 30


@dataclass(frozen=True)
class AdjustedGroup:
    row: GroupRow
    gap: FittedGap
    curved: FittedGap | None
    """With numeric controls allowed to curve. None where that fit could not be made."""
    accounts: Accounts
    raw: float
    """The gap with nothing held equal."""
    notes: list[str]


class UndefinedGroup(NamedTuple):
    row: GroupRow
    reason: str


@dataclass(frozen=True)
class Adjustment:
    groups: list[AdjustedGroup | UndefinedGroup]
    """Each group but the reference."""
    has_few_cases: bool = False
    """Whether there are under ten cases for each term."""
    uses: list[TableRow] = field(default_factory=list)
    coefficients: list[TableRow] = field(default_factory=list)


class RegressionSize(NamedTuple):
    rows: int
    numbers: int
    levels: int
    groups: list[int]
    """Of each attribute."""

    @property
    def _terms(self) -> list[int]:
        return [MOST_KNOTS * self.numbers + self.levels + groups for groups in self.groups]

    @property
    def may_absorb(self) -> bool:
        return self.levels > 0 and max(self._terms) > MOST_TERMS

    @property
    def is_large(self) -> bool:
        """Whether the fits would keep a page waiting for more than about a second."""
        dense = MOST_KNOTS * self.numbers + min(self.levels, _MOST_LEVELS_COUNTED_DENSE)
        passes = sum(dense**2 + _PRODUCTS_A_GROUP * (groups + _GROUPS_A_FIT) for groups in self.groups)
        return self.rows * passes + sum(min(count, MOST_TERMS) ** 3 for count in self._terms) > _MOST_QUICK_PRODUCTS


@once("decision", "controls", "intersections")
def adjustment(context: Context, name: str, response: Response) -> Adjustment:
    data, is_rate = context.data, response == "decision"
    what = "a decision" if is_rate else "a score"
    people = comparable(data, data.attribute(name), response_values(data, response), is_yes_or_no=is_rate)
    sample, rows = people.sample, {group: group_row(data, people, group) for group in people.others}
    try:
        people.require_reference(what)
        controls = [read_control(data, control).take(people.rows) for control in data.plan.controls]
        straight = fit(sample, build_matrix(sample.groups, controls, sample.masses, knots={}))
    except UndefinedError as reason:
        return Adjustment([UndefinedGroup(row, str(reason)) for row in rows.values()])
    context.progress(0)
    curved, decomposition = _curved(straight, controls), Decomposition(straight)
    means = people.rates_or_means(is_rate=is_rate)

    def adjusted(group: int, row: GroupRow) -> AdjustedGroup | UndefinedGroup:
        context.progress(0)
        if reason := people.why_no_figure(group, what):
            return UndefinedGroup(row, reason)
        if (gap := group_gap(straight, group)) is None:
            return UndefinedGroup(row, _NO_OVERLAP)
        curved_gap: FittedGap | None = gap
        if curved is not straight:
            curved_gap = group_gap(curved, group) if curved else None
        raw, notes = means[group] - means[people.grouping.reference], people.notes(is_penalised=gap.is_penalised)
        return AdjustedGroup(row, gap, curved_gap, decomposition.accounts(group), raw, notes)

    return Adjustment(
        groups=[adjusted(group, row) for group, row in rows.items()],
        has_few_cases=sample.cases < _AMPLE_CASES_PER_TERM * straight.terms_held_equal,
        uses=[_use(straight, control) for control in controls],
        coefficients=_coefficients(straight, people, controls),
    )


@once("decision", "controls", "intersections")
def size_of_regressions(context: Context) -> RegressionSize:
    """A control that cannot be read ends the count, since the reason is then quickly given."""
    data, numbers, levels = context.data, 0, []
    with suppress(UndefinedError):
        for name in data.plan.controls:
            if is_numeric_control(data, name):
                numbers += 1
            else:
                levels.append(len(read_control(data, name).levels or ()))
    return RegressionSize(len(data), numbers, sum(levels), [len(grouping.labels) for grouping in data.groupings])


ABSORBING = Correction(
    format=3,
    why="A control with thousands of values was refused.",
    applies=lambda context: size_of_regressions(context).may_absorb,
)


def _curved(straight: Fit, controls: list[Control]) -> Fit | None:
    sample = straight.sample
    if not (knots := knots_for(straight, controls)):
        return straight
    try:
        return fit(sample, build_matrix(sample.groups, controls, sample.masses, knots))
    except UndefinedError:
        return None


def _use(model: Fit, control: Control) -> TableRow:
    """How a control entered the regression."""
    own, absorbed = model.matrix.of_control(control.name), model.matrix.absorbed
    terms, settles_some = int(np.count_nonzero(own & model.rank.kept)), bool((own & model.has_separation).any())
    if absorbed and absorbed.control == control.name:
        rates = np.bincount(absorbed.codes, model.sample.response) / np.bincount(absorbed.codes)
        terms, settles_some = absorbed.levels - 1, model.sample.is_logit and bool(np.isin(rates, (0, 1)).any())
    return {
        "control": control.name,
        "is_number": control.levels is None,
        "terms": terms,
        "redundant_terms": int(np.count_nonzero(own & ~model.rank.kept)),
        "settles_some": settles_some,
        "missing": int(model.sample.counts[control.missing].sum()),
    }


def _coefficients(model: Fit, people: Comparable, controls: list[Control]) -> list[TableRow]:
    """Every term, but for the smallest categories of a control that has hundreds. An absorbed one has none."""
    table, grouping, terms = coefficients(model), people.grouping, model.matrix.terms
    levels = {control.name: control.levels for control in controls if control.levels}
    bases = {each.name: each.levels[base_level(each, model.sample.masses)] for each in controls if each.levels}
    listed = np.ones(len(terms), dtype=bool)
    listed[0] = not model.matrix.absorbed
    for name in levels:
        own = np.flatnonzero(model.matrix.of_control(name))
        listed[own[np.argsort(-table.people[own], kind="stable")[_MOST_LEVELS_LISTED:]]] = False

    def describe(term: Term) -> TableRow:
        if term.kind == "group":
            return {"group": grouping.labels[term.level], "against": grouping.labels[grouping.reference]}
        if term.kind == "level" and term.control:
            return {"level": levels[term.control][term.level], "against": bases[term.control]}
        return {}

    return [
        {
            "kind": terms[place].kind,
            "control": terms[place].control,
            **dict.fromkeys(("group", "level", "against")),
            **describe(terms[place]),
            "coefficient": table.values[place],
            "classical_se": table.classical_se[place],
            "robust_se": table.robust_se[place],
            "is_logit": model.sample.is_logit,
            "is_redundant": not model.rank.kept[place],
            "n": table.people[place],
        }
        for place in np.flatnonzero(listed)
    ]

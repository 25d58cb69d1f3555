"""A table read under a plan: typed columns by role, with every left-out row counted."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.totals import Total
from fairdash.data.columns.values import Categories, TextColumn, categorise, people_by_code, tally
from fairdash.data.estimated.groups import estimate_attribute, with_membership
from fairdash.data.preparing import prepare_table
from fairdash.data.preparing.funnel import with_overall_decision
from fairdash.data.preparing.steps import columns_by_role
from fairdash.data.roles.areas import with_source_rows_as_clusters
from fairdash.data.roles.attributes import Attribute, intersect, read_attribute, with_shared_non_answers
from fairdash.data.roles.design import Design, one_row_each_if_alone, read_design
from fairdash.data.roles.features import Features, read_categories, read_features
from fairdash.data.roles.labels import Labels, apply_cutoff, read_scores
from fairdash.data.rows import EVERY_FIGURE, LeftOut, audited_rows, count_people
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import CROSS
from fairdash.plan import Plan

__all__ = ["EVERY_FIGURE", "Dataset", "LeftOut", "Strata", "audited_rows", "prepare"]


@dataclass(frozen=True, eq=False)
class Strata:
    codes: IntArray
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows under audit. Every array here has one entry for each of `rows`."""

    table: Table
    """As prepared by the plan. Give it to `prepare` with another plan, and it is prepared afresh from its files."""
    plan: Plan
    rows: IntArray
    """Positions in the table of the rows that the filter and the decision and outcome values keep."""
    design: Design
    attributes: tuple[Attribute, ...]
    intersections: tuple[Attribute, ...]
    score: FloatArray | None
    """NaN where a row has no finite score."""
    decision: IntArray | None
    """1 positive, 0 negative, -1 none."""
    outcome: IntArray | None
    labels: dict[str, Labels]
    excluded: tuple[LeftOut, ...]
    warnings: tuple[str, ...] = ()
    """Of rows that were left out for what they hold, and not by the auditor's choice."""
    possible_totals: tuple[Total, ...] = ()
    """Rows that add up the others, as round numbers can by chance. They are audited."""
    is_part: bool = False
    """Whether these are some of an audit's rows, such as a segment's."""
    count_bounds: FloatArray | None = None
    """Where the table hides any count, the fewest and the most people that each row can stand for."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def counts(self) -> IntArray | None:
        """How many people each row stands for, or None where each is one person."""
        return self.design.counts

    @property
    def row_counts(self) -> IntArray:
        """As `counts`, with 1 where each row is one person."""
        return np.ones(len(self), np.int64) if self.counts is None else self.counts

    @property
    def row_masses(self) -> FloatArray:
        """What each row weighs in an average."""
        masses = self.design.masses
        return np.ones(len(self)) if masses is None else masses.astype(float)

    @property
    def people(self) -> int:
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    def groupings(self) -> tuple[Attribute, ...]:
        """Attributes, then intersections: what every group measure runs over."""
        return self.attributes + self.intersections

    @property
    def recorded_attributes(self) -> tuple[Attribute, ...]:
        """Those whose groups are read from a column, and not estimated."""
        return tuple(attribute for attribute in self.attributes if attribute.membership is None)

    def has_exact_tests(self, grouping: Attribute) -> bool:
        """Whether people are independent, count equally and are of known group, so that head counts say it all."""
        return self.design.is_simple and grouping.membership is None

    def attribute(self, name: str) -> Attribute:
        return {grouping.name: grouping for grouping in self.groupings}[name]

    def people_in(self, chosen: BoolArray) -> int:
        return count_people(chosen, self.counts)

    def people_by_group(self, attribute: Attribute, chosen: BoolArray) -> IntArray:
        return people_by_code(np.where(chosen, attribute.codes, -1), len(attribute.labels), self.counts)

    def tally(self, column: str, chosen: BoolArray, most: int = 6) -> str:
        """For a message: what a column holds in some of the rows, each text with its number of people."""
        return tally(self.table, column, self.rows[chosen], None if self.counts is None else self.counts[chosen], most)

    @cached_property
    def rows_digest(self) -> tuple[int, int]:
        """Tells one choice of the table's rows from another."""
        return len(self.rows), zlib.crc32(np.ascontiguousarray(self.rows).data)

    @property
    def row_numbers(self) -> IntArray:
        """Each row's number among the file's rows of data, from 1."""
        origins = self.table.history.origins
        return (self.rows if origins is None else origins[self.rows]) + 1

    @property
    def exact_score(self) -> FloatArray | None:
        """None also where the scores were counted in bands, which keep only their side of the cutoff and median."""
        return None if self.plan.score and self.plan.score.column in self.table.coarsened else self.score

    @property
    def has_median(self) -> bool:
        """Scores that were counted in bands keep their side of the whole audit's unweighted median alone."""
        needs_another_median = self.is_part or self.design.weights is not None
        return (self.exact_score if needs_another_median else self.score) is not None

    @cached_property
    def features(self) -> Features:
        return read_features(self.table, self.plan, self.rows)

    @cached_property
    def strata(self) -> Strata | None:
        """The combinations of the strata columns that occur; a missing value is a stratum of its own."""
        if not self.plan.strata:
            return None
        (codes, labels), *others = (
            read_categories(self.table, self.plan, name, self.rows, self.plan.stratum_names.get(name))
            for name in self.plan.strata
        )
        for inner_codes, inner in others:
            cells, codes = np.unique(codes.astype(np.int64) * len(inner) + inner_codes, return_inverse=True)
            labels = tuple(labels[cell // len(inner)] + CROSS + inner[cell % len(inner)] for cell in cells.tolist())
        order = sorted(range(len(labels)), key=lambda index: _in_counting_order(labels[index]))
        return Strata(np.argsort(order)[codes], tuple(labels[index] for index in order))

    def classes(self, role: str) -> Categories | None:
        """The "decision" or "outcome" with each value a class of its own, where the plan says multiclass."""
        spec = getattr(self.plan, role)
        if spec is None or not spec.multiclass:
            return None
        column = TextColumn.read(self.table, spec.column, self.rows)
        no_value = np.unique(column.codes[self.labels[role].empty[self.rows]])
        return categorise(column, self.counts, unknown=[column.labels[code] for code in no_value])

    @cached_property
    def left_out(self) -> tuple[LeftOut, ...]:
        partly = [
            (f"Unknown {grouping.name}", grouping.codes < 0, f"figures for {grouping.name}")
            for grouping in self.groupings
        ]
        if self.score is not None:
            partly.append(("No finite score", np.isnan(self.score), "figures that need the score"))
        for role in ("decision", "outcome"):
            if (values := getattr(self, role)) is not None:
                partly.append((f"No {role}", values < 0, f"figures that need the {role}"))
        counted = (LeftOut(reason, self.people_in(rows), figures) for reason, rows, figures in partly)
        return self.excluded + tuple(entry for entry in counted if entry.people)


def prepare(table: Table, plan: Plan) -> Dataset:
    """Make one table of the files as the plan says and give its columns their roles, or say why that cannot be done."""
    plan = with_overall_decision(_without_choice_as_decision(plan))
    table = prepare_table(table, plan)
    plan = with_source_rows_as_clusters(table, plan)
    for column, role in columns_by_role(plan):
        table.require(column, role)
    if not len(table):
        raise InputError("The file has no rows of data.")
    # Identifiers only name rows, and are the slowest to tell apart.
    table.read_together(column for column, _ in columns_by_role(plan) if column != plan.identifier)
    audited = audited_rows(table, plan)
    rows, counts = one_row_each_if_alone(table, plan, audited.rows, audited.counts)
    attributes = {
        name: (estimate_attribute if plan.is_estimated(name) else read_attribute)(table, plan, name, rows, counts)
        for name in plan.protected
    }
    attributes = with_shared_non_answers(attributes, plan)
    crossed = [[attributes[name] for name in parts] for parts in _intersections(plan)]
    binary = {role: read.binary[rows] for role, read in audited.labels.items() if read.binary is not None}
    score = None
    if plan.score:
        score = read_scores(table, plan, plan.score, rows)
        if plan.score.cutoff is not None and plan.decision is None:
            binary["decision"] = apply_cutoff(score, plan.score)
        # An infinite score lies on a definite side of a cutoff, but has no place in a mean or a variance.
        score = np.where(np.isfinite(score), score, np.nan)
    return Dataset(
        table=table,
        plan=plan,
        rows=rows,
        design=read_design(table, plan, rows, counts),
        attributes=tuple(attributes.values()),
        intersections=tuple(with_membership(intersect(parts, plan, counts), parts, counts) for parts in crossed),
        score=score,
        decision=binary.get("decision"),
        outcome=binary.get("outcome"),
        labels=audited.labels,
        excluded=audited.excluded,
        warnings=audited.warnings,
        possible_totals=audited.possible_totals,
        count_bounds=None if audited.count_bounds is None else audited.count_bounds[rows],
    )


def _without_choice_as_decision(plan: Plan) -> Plan:
    """The share of a file that was selected shows only how large a random sample was put beside them."""
    is_the_choice = plan.sample and plan.decision and plan.decision.column == plan.sample.column
    return plan.replace(decision=None) if is_the_choice else plan


def _intersections(plan: Plan) -> tuple[tuple[str, ...], ...]:
    law = plan.local_law_144
    if law and {law.sex, law.race} not in [set(parts) for parts in plan.intersections]:
        return (*plan.intersections, (law.race, law.sex))
    return plan.intersections


def _in_counting_order(label: str) -> str:
    """A sort key under which 4 comes before 31."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label)

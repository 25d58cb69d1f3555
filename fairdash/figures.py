"""An audit's figures, and how to look them up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import EllipsisType
from typing import Self

import pandas as pd

from fairdash.data.summary import Grouping, InputSummary
from fairdash.metrics.base import Detail, Result, ScopeKey, ScopeNames, scope_key
from fairdash.metrics.withholding import Withholding
from fairdash.plan import Plan
from fairdash.plan.breakdown import STAGE
from fairdash.plan.quantities import Quantity, rate_quantity
from fairdash.plan.wording import Words, at_stage, words
from fairdash.scope import Conditions, Scope


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Everything computed for one file under one plan. It holds no individual's row."""

    input: InputSummary
    plan: Plan
    versions: Mapping[str, str]
    results: tuple[Result, ...]
    details: tuple[Detail, ...] = ()
    supporting: tuple[Result, ...] = ()
    """Figures that were not asked for, but without which those that were would give no finding."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Measures that could not be computed, each with the reason or what to add."""
    computed: tuple[str, ...] = ()
    """Measures whose estimates are in."""
    unfinished: tuple[str, ...] = ()
    """Measures with an estimate, an interval or a repetition still to come when this was taken."""
    withheld: Withholding | None = None
    """Set once small cells have been withheld for publication."""
    slice: Conditions = field(default_factory=dict)
    """What narrows these figures while the auditor explores. It is never saved."""

    def scope_of(self, row: Result | None = None) -> Scope:
        """The rows that one figure is of or, with none named, those that the whole audit is of."""
        part = (row and row.scope) or {}
        return Scope(filter=self.plan.filter, slice=self.slice, part=part, people=self.words.people)

    @cached_property
    def words(self) -> Words:
        """The plan's words for its columns, its decision and its people."""
        return words(self.plan)

    def quantity_of(self, rate: str, scope: ScopeNames | None) -> Quantity:
        """A rate in a part's own words. It is kept, since findings ask for it with every row."""
        names = rate, (scope or {}).get(STAGE)
        if names not in self._quantities:
            self._quantities[names] = rate_quantity(self.plan_of(scope), rate)
        return self._quantities[names]

    @cached_property
    def _quantities(self) -> dict[tuple[str, str | None], Quantity]:
        return {}

    def plan_of(self, scope: ScopeNames | None) -> Plan:
        """The plan in whose words a part is told. Each stage has its own."""
        stage = (scope or {}).get(STAGE) if self.plan.stages else None
        return at_stage(self.plan, stage) if stage else self.plan

    def with_supporting(self) -> Self:
        """With the supporting figures among the results."""
        return self._with_supporting if self.supporting else self

    @cached_property
    def _with_supporting(self) -> Self:
        return replace(self, results=self.results + self.supporting, supporting=())

    @cached_property
    def _index(self) -> dict[str, dict[ScopeKey, dict[tuple[str | None, ...], Result]]]:
        indexed: dict[str, dict[ScopeKey, dict[tuple[str | None, ...], Result]]] = {}
        for row in self.results:
            of_scope = indexed.setdefault(row.metric, {}).setdefault(scope_key(row.scope), {})
            of_scope[row.form, row.attribute, row.group] = row
        return indexed

    def find(
        self,
        metric: str,
        form: str | None = None,
        attribute: str | None = None,
        group: str | None = None,
        scope: ScopeNames | ScopeKey | None = None,
    ) -> Result | None:
        """The one figure with exactly these names, if there is one."""
        return self._index.get(metric, {}).get(scope_key(scope), {}).get((form, attribute, group))

    def select(
        self,
        metric: str,
        form: str | EllipsisType | None = ...,
        attribute: str | EllipsisType | None = ...,
        scope: ScopeNames | ScopeKey | EllipsisType | None = None,
    ) -> list[Result]:
        """A measure's figures, narrowed to a form or an attribute where one is given.

        They are those of the whole file, unless a scope is named; `...` gives those of every scope.
        """
        by_scope = self._index.get(metric, {})
        chosen = list(by_scope.values()) if scope is ... else [by_scope.get(scope_key(scope), {})]
        return [
            result
            for results in chosen
            for result in results.values()
            if form in (..., result.form) and attribute in (..., result.attribute)
        ]

    def detail(self, name: str, attribute: str | None = None, scope: ScopeNames | None = None) -> pd.DataFrame | None:
        """A summary table behind a chart, if it has been computed."""
        found = self._details.get((name, attribute, scope_key(scope)))
        return None if found is None else pd.DataFrame(found.columns)

    @cached_property
    def _details(self) -> dict[tuple[str, str | None, ScopeKey], Detail]:
        """Of two with one key, the first counts."""
        return {detail.key: detail for detail in reversed(self.details)}

    def grouping(self, name: str) -> Grouping:
        return self._groupings[name]

    @cached_property
    def _groupings(self) -> dict[str, Grouping]:
        return {grouping.name: grouping for grouping in self.input.groupings}

"""What is done to the files before any column has a role, and which rows are kept."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, FiniteFloat, Strict, WrapValidator, model_validator

from fairdash.errors import InputError
from fairdash.plan.files import FileSettings
from fairdash.plan.section import PlanSection, Text, Texts

PREPARING_KEYS = ("stack", "join", "unpivot", "columns")
OPERATIONS = ("sum", "difference", "product", "ratio")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _as_bound(value: object) -> object:
    if isinstance(value, datetime.datetime):
        return value.date()
    if isinstance(value, datetime.date):
        return value
    try:
        is_date = isinstance(value, str) and ISO_DATE.fullmatch(value.strip())
        return datetime.date.fromisoformat(str(value).strip()) if is_date else float(str(value))
    except ValueError:
        raise InputError(f"A range ends at a number, or at a date written as 2024-06-30, not at “{value}”.") from None


def _as_names_or_dates(value: object) -> object:
    if isinstance(value, list | tuple):
        return [entry.isoformat()[:10] if isinstance(entry, datetime.date) else entry for entry in value]
    return value


Bound = Annotated[Annotated[datetime.date, Strict()] | FiniteFloat, BeforeValidator(_as_bound)]


class Condition(PlanSection):
    """A range of numbers or dates, both ends included; values that are ruled out; or both."""

    low: Bound | None = Field(default=None, alias="from")
    high: Bound | None = Field(default=None, alias="to")
    exclude: Texts = ()

    @property
    def bounds(self) -> list[datetime.date | float]:
        return [bound for bound in (self.low, self.high) if bound is not None]

    @property
    def is_of_dates(self) -> bool:
        return any(isinstance(bound, datetime.date) for bound in self.bounds)

    @model_validator(mode="after")
    def _check(self) -> Self:
        bounds: list[Any] = self.bounds
        if not bounds and not self.exclude:
            raise InputError("A condition on a column needs “from”, “to” or “exclude”, or else a list of values.")
        if len({type(bound) for bound in bounds}) > 1:
            raise InputError("The ends of a range must both be dates, or both be numbers.")
        if bounds != sorted(bounds):
            raise InputError(f"The range from {self.low} to {self.high} runs backwards.")
        return self


def _as_one_kind(value: Any, validate: Any) -> Any:
    """A table is always a `Condition`, so that a fault in it is not also reported as a fault of a list."""
    return validate(Condition.model_validate(value) if isinstance(value, dict) else value)


RowFilter = Annotated[Texts | Condition, WrapValidator(_as_one_kind)]
"""The values that a row may hold, or a condition that it must meet."""


class Stack(PlanSection):
    """A further file with the same columns, whose rows follow those of the first."""

    file: Text
    read: FileSettings = FileSettings()


class Join(PlanSection):
    """A further file whose columns are added to the rows that share its identifier."""

    file: Text
    on: Texts
    on_in_file: Texts = ()
    """What the further file calls those columns, if it differs."""
    read: FileSettings = FileSettings()


def file_and_sheet(entry: Stack | Join) -> str:
    """What to call a further table, since one workbook can supply several."""
    return f"{entry.file}, {entry.read.sheet}" if entry.read.sheet else entry.file


class Rule(PlanSection):
    when: dict[Text, RowFilter]
    then: Text
    """The value for rows that meet every condition and no earlier rule. An empty one is unknown."""


Terms = tuple[Annotated[Annotated[FiniteFloat, Strict()] | Text, Field(union_mode="left_to_right")], ...]
"""Columns and numbers. Text is always a column's name, even if it is written in digits."""


class DerivedColumn(PlanSection):
    source: Text | None = Field(default=None, alias="from")
    bands: tuple[FiniteFloat, ...] = ()
    years_between: Annotated[Texts, BeforeValidator(_as_names_or_dates)] = ()
    """Two columns of dates, or one and a fixed date."""
    rules: tuple[Rule, ...] = ()
    otherwise: Text | None = None
    """For rows that meet no rule. With `from` in its place, they keep that column's value."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the answers of a person who gave several."""
    several: Text | None = None
    """One value for everyone who gave several answers."""
    names: dict[Text, Text] = {}
    sum: Terms = ()
    difference: Terms = ()
    product: Terms = ()
    ratio: Terms = ()

    @property
    def arithmetic(self) -> dict[str, Terms]:
        """Its operation with the terms. A sound column has one at most."""
        return {operation: terms for operation in OPERATIONS if (terms := getattr(self, operation))}

    @property
    def operands(self) -> list[str]:
        return [term for terms in self.arithmetic.values() for term in terms if isinstance(term, str)]

    def sources(self) -> Iterable[str]:
        """The columns that it is made from."""
        yield from [self.source] if self.source else []
        yield from (name for name in self.years_between if not ISO_DATE.fullmatch(name))
        yield from (name for rule in self.rules for name in rule.when)
        yield from self.operands

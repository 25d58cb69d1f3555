"""The rows that a figure is of, which everything that shows or exports it must say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fairdash.data.columns.filters import condition_words
from fairdash.formatting import join_words
from fairdash.metrics.base import ScopeNames
from fairdash.plan.preparation import Condition, RowFilter

Conditions = Mapping[str, RowFilter]
"""What each of some columns must hold, as in the plan's filter."""


@dataclass(frozen=True, kw_only=True)
class Scope:
    filter: Conditions = field(default_factory=dict)
    """The plan's, which decides who is audited."""
    slice: Conditions = field(default_factory=dict)
    """A narrowing made while exploring. It is no part of the plan, and changes no finding of the audit."""
    part: ScopeNames = field(default_factory=dict)
    """The segment, stage or other system, for a figure that has one."""
    people: str = "people"
    """What a head count counts, in the plural."""

    @property
    def is_whole_file(self) -> bool:
        return not (self.filter or self.slice or self.part)

    @property
    def words(self) -> str:
        """Completes "This covers …".

        >>> Scope(filter={"office": ("East",)}, part={"job": "Nurse"}, people="applicants").words
        'applicants where “office” is “East” and “job” is “Nurse”'
        """
        if self.is_whole_file:
            return "the whole file"
        in_part = [(name, (value,)) for name, value in self.part.items()]
        conditions = [*self.filter.items(), *self.slice.items(), *in_part]
        return f"{self.people} where {join_words(condition_words(*condition) for condition in conditions)}"

    @property
    def statement(self) -> str:
        """What a file that is downloaded says of itself.

        >>> Scope(slice={"job": ("Nurse",)}, people="applicants").statement
        'Covers applicants where “job” is “Nurse”. This is a slice made while exploring, and no finding of the audit.'
        """
        counting = f", counted in {self.people}" if self.is_whole_file else ""
        exploring = " This is a slice made while exploring, and no finding of the audit." if self.slice else ""
        return f"Covers {self.words}{counting}.{exploring}"

    @property
    def slice_name(self) -> str:
        """The slice in a few words, for a heading or the name of a file.

        >>> Scope(slice={"job": ("Nurse", "Porter"), "site": ("",)}).slice_name
        'job: Nurse or Porter · site: blank'
        """
        return " · ".join(_short(column, condition) for column, condition in self.slice.items())


def _short(column: str, condition: RowFilter) -> str:
    if isinstance(condition, Condition):
        return condition_words(column, condition).replace("“", "").replace("”", "")
    return f"{column}: {join_words((value or 'blank' for value in condition), 'or')}"

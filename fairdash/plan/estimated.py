"""The columns from which an attribute that was never recorded is estimated."""

from __future__ import annotations

from collections.abc import Iterable

from fairdash.plan.section import PlanSection, Text


class EstimateFrom(PlanSection):
    surname: Text
    first_name: Text | None = None
    zip: Text | None = None
    tract: Text | None = None
    surname_table: str | None = None
    """A file of the auditor's own, in place of the census table. So are the next two."""
    first_name_table: str | None = None
    place_table: str | None = None
    source: str = ""
    """Where the auditor's own tables come from, and their year."""

    def columns_used(self) -> Iterable[tuple[str, str]]:
        named = {
            "surname": self.surname,
            "first name": self.first_name,
            "ZIP code": self.zip,
            "census tract": self.tract,
        }
        return [(column, role) for role, column in named.items() if column]

    def files(self) -> list[str]:
        return [name for name in (self.surname_table, self.first_name_table, self.place_table) if name]

"""Tables as they are published: counts, a column for each group, and the selected beside a sample."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator, Field, Strict

from fairdash.plan.section import PlanSection, Text, Texts

SOURCE_ROW = "source row"
"""The column that says which of the file's rows an unpivoted one came from."""


def _as_whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class CountColumns(PlanSection):
    """For a table with one row for each group."""

    positive: Text | None = None
    rate: Text | None = None
    """The share who got the decision. Beside `positive` it is only checked."""
    total: Annotated[Annotated[int, Strict()] | Text, Field(union_mode="left_to_right"), BeforeValidator(_as_whole)]
    """A column, or one number for every row."""

    @property
    def column(self) -> str:
        """The one that says how many got the decision."""
        return self.positive or self.rate or ""

    @property
    def total_words(self) -> str:
        return f"the people in “{self.total}”" if isinstance(self.total, str) else f"{self.total:,} people"

    def columns_used(self) -> Iterable[tuple[str, str]]:
        uses = {"count of positive decisions": self.positive, "rate": self.rate, "count of people": self.total}
        return [(column, use) for use, column in uses.items() if isinstance(column, str)]


class Unpivot(PlanSection):
    """A row for each group, in place of some columns for each."""

    into: Text
    """The new column that names the group."""
    groups: dict[Text, dict[Text, Text]]
    """For each group, every new column with the file's column that fills it."""

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(name for columns in self.groups.values() for name in columns))

    @property
    def made(self) -> list[str]:
        return [self.into, *self.measures, SOURCE_ROW]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(name for columns in self.groups.values() for name in columns.values()))


class RandomSample(PlanSection):
    """Some rows are a random sample of everyone, and the others are the selected."""

    column: Text
    random: Texts

    def columns_used(self) -> Iterable[tuple[str, str]]:
        return [(self.column, "column that marks the random sample")]

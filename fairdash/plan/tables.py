"""Tables as they are published: counts, a column for each group, and the selected beside a sample."""

from collections.abc import Iterable

from fairdash.plan.section import Section, Text


class CountColumns(Section):
    """For a table with one row for each group."""

    positive: Text
    total: Text

    def columns_used(self) -> Iterable[tuple[str, str]]:
        return [(self.positive, "count of positive decisions"), (self.total, "count of people")]

"""The bounds that hidden counts leave on the two rates of a story."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_interval, format_value


def _bounds(story: Story) -> Iterator[Remark]:
    comparison = story.comparison
    levels = {row.group: row for row in comparison.quoted if row.metric == comparison.row.form}
    ends = [(row.number("least"), row.number("most")) for group in comparison.groups if (row := levels.get(group))]
    if len(ends) < 2 or all(least == most for least, most in ends):
        return
    first, second = (
        format_value(low, "share") if low == high else format_interval(low, high, "share") for low, high in ends
    )
    said = f"Some counts are hidden, so the rates are known only to be {first} and {second}"
    yield Remark(f"{said}: the gap holds throughout." if story.head.verdict else f"{said}.")


REMARKS = (_bounds,)

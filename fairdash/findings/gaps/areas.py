"""Where a price is set by place: how many of each group live where it is worst."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.comparisons import comparison_of
from fairdash.data.roles.areas import is_of_areas
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import both_named
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value
from fairdash.plan.quantities import score_quantity

_NEARLY = 0.01


def _in_the_worst_areas(story: Story) -> Iterator[Remark]:
    figures, head = story.figures, story.head.row
    if not is_of_areas(figures.plan) or head.metric != "score_difference" or not story.is_of_everyone:
        return
    row = figures.find("tail_difference", "worst", head.attribute, head.group)
    if not row or not (comparison := comparison_of(figures, row)):
        return
    comparison, price, held = story.oriented(comparison), score_quantity(figures.plan), row.number("tail_share") or 0
    shares = (format_value(side.level, "share") for side in (comparison.first, comparison.second))
    who = " and ".join(
        f"{share} of {name}" for share, name in zip(shares, both_named(figures, comparison), strict=True)
    )
    is_a_price = figures.plan.wording.subject == "prices" or price.unit != "amount"
    end, beyond = ("lowest", "less") if price.high_is_good else ("dearest" if is_a_price else "highest", "more")
    part = "fifth" if abs(held - 1 / 5) < _NEARLY else format_value(held, "share")
    edge = format_value(row.number("edge"), price.unit)
    yield Remark(sentence(f"{who} live in the {end} {part} of areas ({edge} or {beyond})"), (comparison,))


REMARKS = (_in_the_worst_areas,)

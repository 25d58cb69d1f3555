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
    if not is_of_areas(figures.plan) or head.metric != "score_difference" or not story.comparison.is_of_everyone:
        return
    tail = comparison_of(figures, figures.find("tail_difference", "worst", head.attribute, head.group))
    if tail is None:
        return
    comparison, price = story.oriented(tail), score_quantity(figures.plan)
    shares = (format_value(side.level, "share") for side in (comparison.first, comparison.second))
    who = " and ".join(
        f"{share} of {name}" for share, name in zip(shares, both_named(figures, comparison), strict=True)
    )
    is_a_price = figures.plan.wording.subject == "prices" or price.unit != "amount"
    end, beyond = ("lowest", "less") if price.high_is_good else ("dearest" if is_a_price else "highest", "more")
    tail_share = tail.row.number("tail_share") or 0
    part = "fifth" if abs(tail_share - 1 / 5) < _NEARLY else format_value(tail_share, "share")
    edge = format_value(tail.row.number("edge"), price.unit)
    yield Remark(sentence(f"{who} live in the {end} {part} of areas ({edge} or {beyond})"), (comparison,))


REMARKS = (_in_the_worst_areas,)

"""What the people of unknown group would have to be like for a clear gap to vanish."""

from collections.abc import Iterator

from fairdash.findings.finding import heads
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value

_MANY = 0.05
_FORMS = {("rate_difference", "positive_rate"): None, ("score_difference", None): "score"}


def _tipping_point(story: Story) -> Iterator[Remark]:
    figures, row = story.figures, story.head.row
    if not (story.head.is_clear and story.comparison.is_of_everyone and (row.metric, row.form) in _FORMS):
        return
    tipping = figures.find("tipping_gap", _FORMS[row.metric, row.form], row.attribute, row.group)
    if tipping is None or tipping.value is None:
        return
    known, unknown, quantity = tipping.number("known") or 0, tipping.number("unknown") or 0, story.comparison.quantity
    if unknown < _MANY * (known + unknown):
        return
    if quantity.is_share and abs(tipping.value) > 1:
        then = "no gap among them could erase this one"
    else:
        gap = format_value(abs(tipping.value), quantity.gap_unit)
        then = f"it would take a gap of {gap} the other way among them to erase this one"
    name, everyone = figures.words.column(str(row.attribute)), heads(figures.plan, known + unknown)
    yield Remark(
        f"The {name} of {unknown:,.0f} of {everyone} is unknown: with the same mix of groups, {then}.", rows=(tipping,)
    )


REMARKS = (_tipping_point,)

"""What remains of a gap once strata or controls are held equal."""

from fairdash.findings.judging import Judged
from fairdash.findings.phrases import interval_words, sentence
from fairdash.findings.sentences import gap_words, held_equal_words
from fairdash.findings.story import Remark, Story, fades
from fairdash.formatting import format_value

_UNRESOLVED = "That is unresolved: it neither shows a gap nor rules one out."


def what_remains(story: Story, adjusted: Judged) -> Remark:
    comparison = story.oriented(adjusted.comparison)
    opening, unit = held_equal_words(story.figures.plan, comparison), comparison.quantity.gap_unit
    if adjusted.is_clear and adjusted.pair == story.head.pair:
        gap = comparison.shortfall
        text = sentence(opening, f"a gap of {format_value(gap.value, unit)} remains ({interval_words(gap, unit)})")
        return Remark(text, (comparison,))
    text = sentence(opening, f"the gap is {gap_words(comparison, with_interval=True)}")
    return Remark(f"{text} {_how_sure(story, adjusted)}".strip(), (comparison,))


def _how_sure(story: Story, adjusted: Judged) -> str:
    is_small = adjusted.harm.is_within_one and adjusted.evidence.speaks_for_group
    if not story.head.verdict or adjusted.is_clear or is_small or fades(story.head, adjusted):
        return ""
    return "That is a possible gap, not a clear one." if adjusted.verdict else _UNRESOLVED

"""A numeric attribute's slope, as one more comparison of its highest band with its lowest."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.comparisons.gaps import between_end_bands
from fairdash.comparisons.reading import measured
from fairdash.figures import Figures
from fairdash.findings.evidence import Evidence, evidence_of
from fairdash.findings.phrases import sentence, size_words
from fairdash.findings.sentences import both_named, gap_words, held_equal_words, levels
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value
from fairdash.metrics.base import ScopeNames
from fairdash.plan.wording import words


def slopes(figures: Figures, part: ScopeNames | None, form: str) -> Iterator[Evidence]:
    """They rank after the bands' own gaps, which say more plainly who fared how."""
    for row in figures.select("slope", form, scope=part):
        if comparison := between_end_bands(figures, row):
            yield evidence_of(comparison, rank=1)


def _for_each_unit(story: Story) -> Iterator[Remark]:
    head, plan = story.head, story.figures.plan
    for judged in story.dossier.judged:
        row, quantity = judged.row, judged.comparison.quantity
        bears_it_out = judged.verdict and (judged.worse, judged.story) == (head.worse, head.story)
        if row.metric == "slope" and (judged is head or bears_it_out) and (slope := measured(row)):
            name, unit = words(plan).column(str(row.attribute)), quantity.gap_unit
            step = f"for each rise of 1 in {name}"
            if row.extra.get("of_share"):
                step = f"as {name} goes from 0 to 1, or {format_value(abs(slope.value) / 10, unit)} for each 0.1"
            change = f"{quantity.noun} {'rises' if slope.value > 0 else 'falls'} by {size_words(slope, unit)} {step}"
            said = sentence(held_equal_words(plan, judged.comparison), change)
            if judged is head and head.is_clear:
                yield Remark(_at_the_ends(story), claim=said)
            else:
                yield Remark(said, rows=(row,))


def _at_the_ends(story: Story) -> str:
    comparison, overall = story.comparison, story.overall()
    first, second = both_named(story.figures, comparison)
    said = f"Along that line, {first} fare worse than {second} by {gap_words(comparison, with_interval=True)}."
    if overall and (both := levels(overall)):
        said += f" With nothing held equal, their own figures are {both}."
    return said


REMARKS = (_for_each_unit,)

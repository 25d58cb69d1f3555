"""What was tested and what was left open, going by the figures that are there and never by the plan."""

from collections.abc import Iterator, Sequence

from fairdash.audit import Audit
from fairdash.charts.style import text_width
from fairdash.export.documents.document import Chapter
from fairdash.export.documents.page_length import LINE_WIDTH, those_that_fit
from fairdash.export.documents.selection import Selection
from fairdash.formatting import join_words, mid_sentence
from fairdash.metrics import registry
from fairdash.metrics.recorded import why_refused
from fairdash.plan.wording import words
from fairdash.views.blocks import Block, Bullets, Claim, Claims, Paragraph
from fairdash.views.overview.comparisons import what_was_tested

_LINES_OF_TESTS = 6
_MOST_NAMED = 4
_QUESTIONS = {
    "Whether legitimate factors account for a gap, or hide one": (
        "stratified_difference",
        "stratified_score_difference",
        "adjusted_difference",
    ),
    "Whether the system is as accurate for one group as for another": (
        "false_positive_rate",
        "precision",
        "outcome_at_equal_score",
    ),
    "Whether the system itself uses a protected attribute": ("discriminative_risk",),
}
"""What a reader may take to have been asked, each with the measures of which any one asks it."""


def tested_chapter(chosen: Selection, not_found: Sequence[Claim], remarks: Sequence[Block] = ()) -> Chapter:
    """The gaps that were looked for and not found, any remarks on that list, and what was tested."""
    if not not_found:
        return Chapter("What was tested", [*remarks, *_tested(chosen)])
    return Chapter("What was tested and not found", [Claims(not_found, first_number=None), *remarks, *_tested(chosen)])


def _tested(chosen: Selection) -> list[Block]:
    tested = what_was_tested(chosen.audit, chosen.attributes)
    listed = those_that_fit(tested, lambda title: text_width(title) / LINE_WIDTH, _LINES_OF_TESTS)
    if len(listed) < len(tested):
        listed.append(f"{len(tested) - len(listed):,} more")
    compared = f"Groups were compared on: {'; '.join(map(mid_sentence, listed))}." if listed else ""
    blocks: list[Block] = [Paragraph(compared or "No comparison of two groups could be made.")]
    if left_open := list(_left_open(chosen.audit, chosen.attributes)):
        lead_in = "Not answered here:" if chosen.withheld or chosen.left_out else "Not tested, and so left open:"
        blocks += [Paragraph(lead_in), Bullets(left_open)]
    return blocks


def _left_open(audit: Audit, attributes: Sequence[str]) -> Iterator[str]:
    figures, names = audit.with_supporting(), [name for name in attributes if not audit.grouping(name).parts]
    for question, keys in _QUESTIONS.items():
        answered = {row.attribute for key in keys for row in figures.select(key, scope=...) if row.value is not None}
        if not (open_for := [name for name in names if name not in answered]):
            continue
        named = [f"“{words(audit.plan).column(name)}”" for name in open_for]
        whom = f", by {join_words(named) if len(named) <= _MOST_NAMED else f'{len(named)} of the attributes'}"
        yield f"{question}{whom if len(open_for) < len(names) else ''}. {_why(audit, keys, open_for[0])}".strip()


def _why(audit: Audit, keys: Sequence[str], attribute: str) -> str:
    """The reason, where the auditor asked and was refused."""
    for metric in map(registry.metric, keys):
        if metric.key in audit.computed:
            notes = (row.note for row in audit.select(metric.key, attribute=attribute))
            return why_refused(metric, audit.plan, attribute) or next(filter(None, notes), "")
    refusals = (why_refused(registry.metric(key), audit.plan, attribute) for key in keys if key in audit.skipped)
    return next(filter(None, refusals), "")

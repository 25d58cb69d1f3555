"""The brief: an audit's answer, its cautions and how to repeat it, in at most four pages.

Each part has its own allowance of lines, and says how much it leaves to the full report.
"""

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.charts.style import text_width
from fairdash.export.documents import appendices
from fairdash.export.documents.document import Chapter, Document, document_of
from fairdash.export.documents.first_page import first_page, picture_chapter
from fairdash.export.documents.room import LINE_WIDTH, lines_of_claim, lines_of_text, those_that_fit
from fairdash.export.documents.selection import Selection, select
from fairdash.findings import Finding
from fairdash.formatting import mid_sentence, plural
from fairdash.views.blocks import Block, Bullets, Claims, Paragraph
from fairdash.views.overview.answer import claim_of, is_found
from fairdash.views.overview.comparisons import what_was_tested
from fairdash.views.overview.set_up import left_out_sentences

_LINES_OF_FURTHER_FINDINGS = 20
_LINES_OF_NOT_FOUND = 16
_LINES_OF_TESTS = 6
_LINES_OF_CAUTIONS = 24
_LINES_OF_SET_UP = 10
_LINES_OF_PROVENANCE = 12
_TO_FILL_IN = "_" * 30


def brief_document(audit: Audit) -> Document:
    chosen = select(audit)
    page = first_page(chosen)
    found = [finding for finding in page.rest if is_found(finding)]
    further = _claims(found, _LINES_OF_FURTHER_FINDINGS, first_number=len(page.shown) + 1)
    chapters = [
        *page.chapters,
        *picture_chapter(chosen, page),
        *([Chapter("Further findings", further)] if further else []),
        _not_found(chosen, [finding for finding in page.rest if not is_found(finding)]),
        _cautions(chosen),
        _reproduction(chosen.audit),
        _signature(audit),
    ]
    return document_of(audit, chapters, has_contents=False)


def _more_in_the_report(count: int, noun: str) -> list[Block]:
    return [Paragraph(f"The full report gives {plural(count, noun)}.", quiet=True)] if count else []


def _claims(findings: Sequence[Finding], room: float, first_number: int | None) -> list[Block]:
    claims = those_that_fit(map(claim_of, findings), lines_of_claim, room)
    listed: list[Block] = [Claims(claims, first_number)] if claims else []
    return listed + _more_in_the_report(len(findings) - len(claims), "further finding")


def _bullets(sentences: Sequence[str], room: float, noun: str) -> list[Block]:
    printed = those_that_fit(sentences, lines_of_text, room)
    return [Bullets(printed), *_more_in_the_report(len(sentences) - len(printed), noun)]


def _not_found(chosen: Selection, findings: Sequence[Finding]) -> Chapter:
    tested = what_was_tested(chosen.audit, chosen.attributes)
    listed = those_that_fit(tested, lambda title: text_width(title) / LINE_WIDTH, _LINES_OF_TESTS)
    if len(listed) < len(tested):
        listed.append(f"{len(tested) - len(listed):,} more")
    blocks = _claims(findings, _LINES_OF_NOT_FOUND, first_number=None)
    if listed:
        blocks.append(Paragraph(f"Groups were compared on: {'; '.join(map(mid_sentence, listed))}."))
    if untested := _untested(chosen.audit):
        blocks.append(Paragraph(f"Not tested, and so left open: {'; '.join(untested)}."))
    return Chapter("What was tested and not found" if findings else "What was tested", blocks)


def _untested(audit: Audit) -> list[str]:
    plan = audit.plan
    questions = {
        "whether legitimate factors account for a gap, or hide one": plan.strata or plan.controls,
        "whether the system is as accurate for one group as for another": plan.outcome or plan.other_outcomes,
        "whether the system itself uses a protected attribute": audit.input.system,
    }
    return [question for question, could_be_asked in questions.items() if not could_be_asked]


def _cautions(chosen: Selection) -> Chapter:
    audit = chosen.audit
    particular = [
        *audit.input.warnings,
        *filter(None, [chosen.withheld]),
        *left_out_sentences(audit, chosen.attributes),
    ]
    blocks = _bullets([*particular, *appendices.limitations(audit)], _LINES_OF_CAUTIONS, "further caution")
    return Chapter("Cautions", blocks)


def _reproduction(audit: Audit) -> Chapter:
    facts = [f"{label}: {value}" for label, value in appendices.provenance(audit)]
    how = Paragraph(f"{appendices.HOW_TO_VERIFY} The full report prints the whole plan.")
    steps = those_that_fit(audit.input.set_up, lines_of_text, _LINES_OF_SET_UP)
    set_up = [Paragraph(" ".join(steps)), *_more_in_the_report(len(audit.input.set_up) - len(steps), "further step")]
    return Chapter("How to reproduce this", [*set_up, how, *_bullets(facts, _LINES_OF_PROVENANCE, "further detail")])


def _signature(audit: Audit) -> Chapter:
    name = audit.plan.report.auditor.strip() or _TO_FILL_IN
    return Chapter("Signature", [Paragraph(f"Name: {name}"), Paragraph(f"Signed: {_TO_FILL_IN} Date: {_TO_FILL_IN}")])

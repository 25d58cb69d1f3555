"""The brief: an audit's answer, its cautions and how to check it.

It keeps to four pages, apart from the auditor's exhibits and the tables that a law requires. Each part has its own
allowance of lines, and says how much it leaves to the full report.
"""

from collections.abc import Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.export.documents import appendices
from fairdash.export.documents.document import Chapter, Document, document_of
from fairdash.export.documents.first_page import first_page
from fairdash.export.documents.page_length import lines_of_claim, lines_of_text, those_that_fit
from fairdash.export.documents.selection import Selection, select
from fairdash.export.documents.tested import tested_chapter
from fairdash.findings import Finding
from fairdash.formatting import plural
from fairdash.views.blocks import Block, Bullets, Claims, Grid, Notice, Paragraph
from fairdash.views.exhibits import exhibit_blocks
from fairdash.views.gaps.local_law_144 import LOCAL_LAW_144
from fairdash.views.overview.answer import claim_of
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.set_up import left_out_sentences
from fairdash.views.section import absences

_LINES_OF_FURTHER_FINDINGS = 34
_LINES_OF_NOT_FOUND = 14
_LINES_OF_CAUTIONS = 22
_LINES_OF_SET_UP = 8
_LINES_OF_FINGERPRINTS = 8
_MOST_READINGS = 6
_TO_FILL_IN = "_" * 30


def brief_document(audit: Audit) -> Document:
    chosen = select(audit)
    page = first_page(chosen)
    further = those_that_fit(map(claim_of, page.further), lines_of_claim, _LINES_OF_FURTHER_FINDINGS)
    chapters = [
        *page.chapters(further_printed=len(further)),
        Chapter("Further findings", [Claims(further, len(page.shown) + 1)] if further else []),
        Chapter("Exhibits", exhibit_blocks(chosen.audit)),
        _limits(chosen),
        _local_law_144(chosen),
        _tested(chosen, page.not_found),
        _cautions(chosen),
        _reproduction(chosen.audit),
        _signature(audit),
    ]
    return document_of(chosen.audit, [chapter for chapter in chapters if chapter.blocks], has_contents=False)


def _more_in_the_report(count: int, noun: str) -> list[Block]:
    return [Paragraph(f"The full report gives {plural(count, noun)}.", quiet=True)] if count else []


def _bullets(sentences: Sequence[str], lines_left: float, noun: str) -> list[Block]:
    printed = those_that_fit(sentences, lines_of_text, lines_left)
    return [Bullets(printed), *_more_in_the_report(len(sentences) - len(printed), noun)]


def _limits(chosen: Selection) -> Chapter:
    """The readings that matter most come first."""
    blocks: list[Block] = []
    for grid in (one for one in LIMITS.blocks(chosen.audit, chosen.attributes) if isinstance(one, Grid)):
        blocks.append(replace(grid, rows=grid.rows[:_MOST_READINGS]))
        blocks += _more_in_the_report(len(grid.rows[_MOST_READINGS:]), "further reading")
    return Chapter(LIMITS.title, blocks, chosen.note_on(LIMITS))


def _local_law_144(chosen: Selection) -> Chapter:
    audit, blocks = chosen.audit, []
    if audit.plan.local_law_144 and LOCAL_LAW_144 in chosen.sections:
        blocks = LOCAL_LAW_144.blocks(audit, chosen.attributes) or [
            Notice(f"The tables that must be published are missing. {notice.text}", "warning")
            for notice in absences(audit, LOCAL_LAW_144.metrics)
        ]
    return Chapter(LOCAL_LAW_144.title, blocks, chosen.note_on(LOCAL_LAW_144))


def _tested(chosen: Selection, not_found: Sequence[Finding]) -> Chapter:
    claims = those_that_fit(map(claim_of, not_found), lines_of_claim, _LINES_OF_NOT_FOUND)
    return tested_chapter(chosen, claims, _more_in_the_report(len(not_found) - len(claims), "further such result"))


def _cautions(chosen: Selection) -> Chapter:
    audit = chosen.audit
    particular = [
        *filter(None, [chosen.withheld]),
        *audit.input.warnings,
        *left_out_sentences(audit, chosen.attributes),
    ]
    blocks = _bullets([*particular, *appendices.limitations(audit)], _LINES_OF_CAUTIONS, "further caution")
    return Chapter("Cautions", blocks)


def _reproduction(audit: Audit) -> Chapter:
    steps = those_that_fit(audit.input.set_up, lines_of_text, _LINES_OF_SET_UP)
    blocks: list[Block] = [Paragraph(" ".join(steps))] if steps else []
    blocks += _more_in_the_report(len(audit.input.set_up) - len(steps), "further step")
    made_by = f"The figures were made by fairdash {audit.versions.get('fairdash', '')}".strip()
    blocks.append(Paragraph(f"{made_by}. {appendices.HOW_TO_VERIFY} The full report lists every setting."))
    fingerprints = [f"{label}: {value}" for label, value in appendices.fingerprints(audit)]
    return Chapter("How to reproduce this", [*blocks, *_bullets(fingerprints, _LINES_OF_FINGERPRINTS, "further file")])


def _signature(audit: Audit) -> Chapter:
    name = audit.plan.report.auditor.strip() or _TO_FILL_IN
    return Chapter("Signature", [Paragraph(f"Name: {name}"), Paragraph(f"Signed: {_TO_FILL_IN} Date: {_TO_FILL_IN}")])

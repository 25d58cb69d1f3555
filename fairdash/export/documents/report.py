"""Assembling the full report from an audit, as its plan's [report] settings ask."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.export.documents import appendices
from fairdash.export.documents.document import Chapter, Document, document_of
from fairdash.export.documents.first_page import first_page
from fairdash.export.documents.selection import Selection, select
from fairdash.export.documents.tested import tested_chapter
from fairdash.metrics.context import Context
from fairdash.views.blocks import Aside, Block, Claims, Notice
from fairdash.views.contents import SECTIONS
from fairdash.views.exhibits import exhibit_blocks
from fairdash.views.overview.answer import claim_of
from fairdash.views.overview.changes import change_blocks
from fairdash.views.overview.compare import COMPARE
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.set_up import SET_UP
from fairdash.views.section import Section


def wording(audit: Audit) -> list[object]:
    """The users' own text that a report could print, found without building it."""
    return [audit.input, audit.plan.to_toml(), [result.group for result in audit.results]]


def report_document(
    audit: Audit, context: Context | None = None, other: Audit | None = None, *, other_is_later: bool = False
) -> Document:
    """The whole report. `context` supplies individuals' rows if the plan asks for them; `other` adds a comparison."""
    chosen, settings = select(audit), audit.plan.report
    page = first_page(chosen)
    further = Claims([claim_of(finding) for finding in page.further], first_number=len(page.shown) + 1)
    opening = page.chapters(further_printed=len(page.further))
    chapters = [
        *([Chapter("Further findings", [further])] if page.further else []),
        *([Chapter("Exhibits", exhibit_blocks(chosen.audit))] if chosen.audit.plan.report.exhibits else []),
        tested_chapter(chosen, [claim_of(finding) for finding in page.not_found]),
        *_chapter(chosen, SET_UP, [Notice(chosen.withheld)] if chosen.withheld else []),
        *_chapter(chosen, COMPARE),
        *_chapter(chosen, LIMITS),
    ]
    if other:
        chapters.append(_two_audits(chosen, other, other_is_later=other_is_later))
    printed = {section.key: _chapter(chosen, section) for section in chosen.sections}
    chapters += [one for some in printed.values() for one in some]
    if settings.include_people:
        chapters.append(appendices.people(chosen.audit, chosen.attributes, context))
    shown = [section for section in SECTIONS if printed.get(section.key)]
    unsuited = [section for section in SECTIONS if section not in chosen.sections and settings.sections is None]
    omitted = [section for section in unsuited if section.blocks(chosen.audit, chosen.attributes)]
    chapters.append(appendices.methods(chosen.audit, [COMPARE, *shown], omitted, chosen.left_out))
    chapters = [*opening, *_without_the_picture_again(chapters, page.picture), appendices.reproduction(chosen.audit)]
    return document_of(chosen.audit, chapters, has_contents=True)


def _two_audits(chosen: Selection, other: Audit, *, other_is_later: bool) -> Chapter:
    """The other audit is narrowed, and made fit to publish, as this one is."""
    title, settings = "Two audits side by side", chosen.audit.plan.report
    shared = [grouping.name for grouping in other.input.groupings if grouping.name in chosen.attributes]
    if not shared:
        return Chapter(title, [Notice("The other audit has none of this report's attributes.")])
    threshold = chosen.audit.withheld.below if chosen.audit.withheld else 0
    keys = {"attributes": settings.attributes and shared, "sections": settings.sections, "suppress_below": threshold}
    alike = select(replace(other, plan=other.plan.replace(report=other.plan.report.model_dump() | keys))).audit
    first, second = (chosen.audit, alike) if other_is_later else (alike, chosen.audit)
    return Chapter(title, [chosen.publish(block) for block in change_blocks(first, second, chosen.attributes)])


def _chapter(chosen: Selection, section: Section, before: Iterable[Block] = ()) -> list[Chapter]:
    """The section as a chapter, unless it has nothing to say."""
    blocks = [*before, *map(chosen.publish, _printed(section.blocks(chosen.audit, chosen.attributes)))]
    note = chosen.note_on(section)
    return [Chapter(section.title, blocks, note)] if blocks or note else []


def _without_the_picture_again(chapters: Iterable[Chapter], drawn: Sequence[Block]) -> list[Chapter]:
    """The opening picture is often a section's own chart."""
    titles = {block.title for block in drawn if isinstance(block, Chart)}

    def is_new(block: Block) -> bool:
        return not (isinstance(block, Chart) and block.title in titles)

    return [replace(chapter, blocks=[*filter(is_new, chapter.blocks)]) for chapter in chapters]


def _printed(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Aside) or block.is_printed]

"""Assembling the full report from an audit, as its plan's [report] settings ask."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.export.documents import appendices
from fairdash.export.documents.document import Chapter, Document, document_of
from fairdash.export.documents.first_page import first_page, picture_chapter
from fairdash.export.documents.selection import Selection, select
from fairdash.export.publication.suppression import suppress
from fairdash.metrics.context import Context
from fairdash.views.blocks import Aside, Block, Claims, Notice
from fairdash.views.contents import SECTIONS
from fairdash.views.overview.answer import claim_of
from fairdash.views.overview.changes import change_blocks
from fairdash.views.overview.compare import COMPARE
from fairdash.views.overview.readings import LIMITS
from fairdash.views.overview.set_up import SET_UP
from fairdash.views.section import Section


def wording(audit: Audit) -> list[object]:
    """The users' own text that a report could print, found without building it."""
    return [audit.input, audit.plan.to_toml(), [result.group for result in audit.results]]


def report_document(audit: Audit, context: Context | None = None, first: Audit | None = None) -> Document:
    """The whole report. `context` supplies individuals' rows if the plan asks for them; `first` adds a comparison."""
    chosen, settings = select(audit), audit.plan.report
    page = first_page(chosen)
    drawn = picture_chapter(chosen, page)
    further = Claims([claim_of(finding) for finding in page.rest], first_number=len(page.shown) + 1)
    chapters = [
        *page.chapters,
        *drawn,
        *([Chapter("Further findings", [further])] if page.rest else []),
        *_chapter(chosen, SET_UP, [Notice(chosen.withheld)] if chosen.withheld else []),
        *_chapter(chosen, COMPARE),
        *_chapter(chosen, LIMITS),
    ]
    if first:
        earlier = suppress(first, settings.suppress_below).audit
        changes = change_blocks(earlier, chosen.audit, chosen.attributes)
        chapters.append(Chapter("Two audits side by side", [chosen.publish(block) for block in changes]))
    printed = {section.key: _chapter(chosen, section) for section in chosen.sections}
    chapters += [one for some in printed.values() for one in some]
    if settings.include_people:
        chapters.append(appendices.people(chosen.audit, chosen.attributes, context))
    shown = [section for section in SECTIONS if printed.get(section.key)]
    omitted = [s for s in SECTIONS if s not in chosen.sections and s.blocks(chosen.audit, chosen.attributes)]
    chapters += [appendices.methods(chosen.audit, [COMPARE, *shown], omitted), appendices.reproduction(audit)]
    return document_of(audit, _without_the_picture_again(chapters, drawn), has_contents=True)


def _chapter(chosen: Selection, section: Section, before: Iterable[Block] = ()) -> list[Chapter]:
    """The section as a chapter, unless it has nothing to say."""
    blocks = [*before, *map(chosen.publish, _printed(section.blocks(chosen.audit, chosen.attributes)))]
    note = chosen.audit.plan.report.notes.get(section.key, "").strip()
    return [Chapter(section.title, blocks, note)] if blocks or note else []


def _without_the_picture_again(chapters: Iterable[Chapter], drawn: Sequence[Chapter]) -> list[Chapter]:
    """The opening picture is often a section's own chart."""
    titles = {block.title for chapter in drawn for block in chapter.blocks if isinstance(block, Chart)}

    def is_new(block: Block) -> bool:
        return not (isinstance(block, Chart) and block.title in titles)

    return [one if one in drawn else replace(one, blocks=[*filter(is_new, one.blocks)]) for one in chapters]


def _printed(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Aside) or block.is_printed]

"""The page that opens both the brief and the report: the question, the answer and the main comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.export.documents.document import Chapter, title_facts
from fairdash.export.documents.room import TITLE_WIDTH, lines_of, lines_of_text, those_that_fit
from fairdash.export.documents.selection import Selection
from fairdash.findings import Finding
from fairdash.formatting import join_words, plural
from fairdash.metrics import registry
from fairdash.plan.wording import words
from fairdash.views.blocks import Block, Claims, Notice, Paragraph
from fairdash.views.overview.answer import CAVEAT, claim_of, leading, ranked_findings, why_no_findings
from fairdash.views.overview.comparisons import main_comparisons, picture
from fairdash.views.overview.summary import FINDINGS
from fairdash.views.withholding import withheld_conclusions

# What is left of Letter, the shorter paper, beneath two headings.
_LINES = 48
_LINES_OF_WARNINGS = 6
_MOST_NAMED = 6


@dataclass(frozen=True)
class FirstPage:
    chapters: list[Chapter]
    shown: list[Finding]
    rest: list[Finding]


def first_page(chosen: Selection) -> FirstPage:
    audit, settings = chosen.audit, chosen.audit.plan.report
    ranked = ranked_findings(audit, chosen.attributes)
    note = settings.notes.get(FINDINGS.key, "").strip()
    question, cautions = _question(chosen), _cautions(chosen)
    facts = " ".join(f"{label}: {value}" for label, value in title_facts(audit))
    taken = 2 * lines_of_text(settings.title, TITLE_WIDTH) + sum(map(lines_of_text, [facts, *note.splitlines()]))
    shown = leading(ranked)
    while True:
        answer = [*_answer(chosen, shown), *cautions, _closing(chosen, len(ranked) - len(shown))]
        if len(shown) <= 1 or taken + sum(map(lines_of, [question, *answer])) <= _LINES:
            break
        shown = shown[:-1]
    chapters = [Chapter("The question", [question], front=True), Chapter("The answer", answer, note, front=True)]
    return FirstPage(chapters, shown, [finding for finding in ranked if finding not in shown])


def picture_chapter(chosen: Selection, page: FirstPage) -> list[Chapter]:
    drawn = [chosen.publish(block) for block in picture(chosen.audit, page.shown)]
    return [Chapter("The answer in a picture", drawn)] if drawn else []


def _question(chosen: Selection) -> Paragraph:
    audit, plan = chosen.audit, chosen.audit.plan
    said, system = words(plan), plan.report.system.strip()
    single = [name for name in chosen.attributes if not audit.grouping(name).parts] or chosen.attributes
    has_cutoff = plan.score is not None and plan.score.cutoff is not None and not plan.score.unit
    if plan.score and not (plan.decision or plan.stages or has_cutoff):
        result = f"“{said.column(plan.score.column)}”"
    else:
        result = f"the chance of being {said.positive}"
    factors = [said.column(name) for name in (*plan.strata, *plan.controls)]
    audited = plural(audit.input.people, "row") if plan.cluster else plural(audit.input.people, "person", "people")
    questions = [
        f"Among the {audited} {f'assessed by “{system}”' if system else 'audited'}, does {result} differ by "
        f"{_named([*map(said.column, single)], 'or')}?",
        f"Does any gap remain after allowing for {_named(factors, 'and')}?" if factors else "",
        f"Is “{said.column(plan.outcome.column)}” predicted equally well for each group?" if plan.outcome else "",
    ]
    return Paragraph(" ".join(filter(None, questions)))


def _answer(chosen: Selection, shown: Sequence[Finding]) -> list[Block]:
    if not shown:
        return [Paragraph(why_no_findings(chosen.audit))]
    return [Claims([claim_of(finding) for finding in shown]), *main_comparisons(chosen.audit, shown)]


def _cautions(chosen: Selection) -> list[Block]:
    warnings = chosen.audit.input.warnings
    printed = those_that_fit(warnings, lines_of_text, _LINES_OF_WARNINGS)
    if rest := len(warnings) - len(printed):
        printed.append(f"The next pages give {plural(rest, 'further caution' if printed else 'caution')} on the data.")
    cautions = (withheld_conclusions(chosen.audit), " ".join(printed), unfinished_warning(chosen.audit))
    return [Notice(text, "warning") for text in cautions if text]


def _closing(chosen: Selection, further: int) -> Paragraph:
    others = [grouping.name for grouping in chosen.audit.input.groupings if grouping.name not in chosen.attributes]
    sentences = [
        f"The next pages give {plural(further, 'further finding')}." if further else "",
        f"The audit also covered {_named(others, 'and')}, which this report leaves out." if others else "",
        "Small groups are withheld, as the next pages explain." if chosen.withheld else "",
        CAVEAT,
    ]
    return Paragraph(" ".join(filter(None, sentences)), quiet=True)


def unfinished_warning(audit: Audit) -> str | None:
    titles = [metric.title for metric in registry.METRICS if metric.key in audit.unfinished]
    return (
        f"Not finished when this report was made, so missing or incomplete: {join_words(titles)}." if titles else None
    )


def _named(names: Sequence[str], conjunction: str) -> str:
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > _MOST_NAMED + 1:
        quoted[_MOST_NAMED:] = [f"{len(quoted) - _MOST_NAMED} more"]
    return join_words(quoted, conjunction)

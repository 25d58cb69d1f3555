"""The page that opens both the brief and the report: the question, the answer and its picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.export.documents.document import Chapter, title_facts
from fairdash.export.documents.page_length import TITLE_WIDTH, lines_of, lines_of_text, those_that_fit
from fairdash.export.documents.selection import Selection
from fairdash.findings import Finding
from fairdash.findings.finding import heads
from fairdash.formatting import join_words, plural
from fairdash.metrics import registry
from fairdash.plan.wording import words
from fairdash.views.blocks import Block, Claims, Notice, Paragraph
from fairdash.views.overview.answer import CAVEAT, claim_of, is_found, leading, ranked_findings, why_no_findings
from fairdash.views.overview.comparisons import picture
from fairdash.views.overview.readings import breaches, tally_of_limits
from fairdash.views.overview.summary import FINDINGS
from fairdash.views.withholding import withheld_conclusions

# What is left of each paper beneath two headings.
_LINES = {"letter": 50, "a4": 54}
_LINES_OF_WARNINGS = 6
_LINES_OF_CLOSING = 4
_MOST_BREACHES = 3
_MOST_NAMED = 6


@dataclass(frozen=True)
class FirstPage:
    chosen: Selection
    answer: list[Block]
    shown: list[Finding]
    further: list[Finding]
    """Gaps and warnings for which it has no room."""
    not_found: list[Finding]
    picture: list[Block]
    has_the_picture: bool

    def chapters(self, further_printed: int) -> list[Chapter]:
        """The page, for a document that goes on to print so many of the further findings."""
        closing = _closing(self.chosen, further_printed, len(self.further) - further_printed)
        chapters = [
            Chapter("The question", [_question(self.chosen)], front=True),
            Chapter("The answer", [*self.answer, closing], self.chosen.note_on(FINDINGS), front=True),
        ]
        if self.picture and not self.has_the_picture:
            chapters.append(Chapter("The answer in a picture", self.picture))
        return chapters


def first_page(chosen: Selection) -> FirstPage:
    """It always has the first finding, any limit that is passed and the cautions; then the picture; then more."""
    audit, settings = chosen.audit, chosen.audit.plan.report
    ranked = ranked_findings(audit, chosen.attributes)
    shown = leading(ranked)
    facts = " ".join(f"{label}: {value}" for label, value in title_facts(audit))
    note = chosen.note_on(FINDINGS).splitlines()
    before, after, cautions = _open_questions(audit), _limits(chosen), _cautions(chosen)
    lines_left = _LINES[settings.paper] - _LINES_OF_CLOSING - 2 * lines_of_text(settings.title, TITLE_WIDTH)
    always_printed = [_question(chosen), *before, *after, *cautions]
    lines_left -= sum(map(lines_of_text, [facts, *note])) + sum(map(lines_of, always_printed))
    drawn = [chosen.publish(block) for block in picture(audit, shown)]
    lines_of_picture = sum(map(lines_of, drawn))
    has_the_picture = lines_of(_claims(audit, shown[:1])) + lines_of_picture <= lines_left
    while len(shown) > 1 and lines_of(_claims(audit, shown)) + lines_of_picture * has_the_picture > lines_left:
        shown = shown[:-1]
    answer = [*before, _claims(audit, shown), *after, *(drawn if has_the_picture else ()), *cautions]
    rest = [finding for finding in ranked if finding not in shown]
    further = [finding for finding in rest if is_found(finding)]
    not_found = [finding for finding in rest if not is_found(finding)]
    return FirstPage(chosen, answer, shown, further, not_found, drawn, has_the_picture)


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
    among = f"Among the {heads(plan, audit.input.people)} {f'assessed by “{system}”' if system else 'audited'}"
    if plan.segments and plan.segments.same_people:
        # The head count has each person once for each system.
        among = f"Under each “{said.column(plan.segments.by[0])}”"
    questions = [
        f"{among}, does {result} differ by {_named([*map(said.column, single)], 'or')}?",
        f"Does any gap remain after allowing for {_named(factors, 'and')}?" if factors else "",
        f"Is “{said.column(plan.outcome.column)}” predicted equally well for each group?" if plan.outcome else "",
    ]
    return Paragraph(" ".join(filter(None, questions)))


def _claims(audit: Audit, shown: Sequence[Finding]) -> Block:
    return Claims([claim_of(finding) for finding in shown]) if shown else Paragraph(why_no_findings(audit))


def _open_questions(audit: Audit) -> list[Block]:
    asked = [f"{one.question} {one.evidence}".strip() for one in audit.input.questions]
    if not asked:
        return []
    opening = f"Nothing is concluded that could turn on {plural(len(asked), 'open question')} about the data."
    return [Notice(f"{opening} {_as_many_as_fit(asked, 'question')}", "warning")]


def _limits(chosen: Selection) -> list[Block]:
    if not chosen.audit.plan.limits:
        return []
    passed = breaches(chosen.audit, chosen.attributes)[:_MOST_BREACHES]
    tally = Paragraph(tally_of_limits(chosen.audit, chosen.attributes))
    return [Claims(passed, first_number=None), tally] if passed else [tally]


def _cautions(chosen: Selection) -> list[Block]:
    audit = chosen.audit
    warnings = _as_many_as_fit(audit.input.warnings, "caution")
    cautions = (f"{withheld_conclusions(audit)} {chosen.left_out}".strip(), warnings, unfinished_warning(audit))
    return [Notice(text, "warning") for text in cautions if text]


def _as_many_as_fit(sentences: Sequence[str], noun: str) -> str:
    printed = those_that_fit(sentences, lines_of_text, _LINES_OF_WARNINGS)
    if rest := len(sentences) - len(printed):
        printed.append(f"The full report gives {plural(rest, f'further {noun}' if printed else noun)} on the data.")
    return " ".join(printed)


def _closing(chosen: Selection, printed: int, unprinted: int) -> Paragraph:
    has_the_citys_tables = bool(chosen.audit.select("local_law_144"))
    sentences = [
        f"{plural(printed, 'further finding follows', 'further findings follow')}." if printed else "",
        f"The full report gives {plural(unprinted, 'finding')} more." if unprinted else "",
        "The impact ratios that Local Law 144 asks to be published follow." if has_the_citys_tables else "",
        "Some figures are withheld for publication, as is explained further on." if chosen.withheld else "",
        CAVEAT,
    ]
    return Paragraph(" ".join(filter(None, sentences)), quiet=True)


def unfinished_warning(audit: Audit) -> str | None:
    titles = [metric.title for metric in registry.METRICS if metric.key in audit.unfinished]
    if not titles:
        return None
    return f"Not finished when this report was made, so missing or incomplete: {join_words(titles)}."


def _named(names: Sequence[str], conjunction: str) -> str:
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > _MOST_NAMED + 1:
        quoted[_MOST_NAMED:] = [f"{len(quoted) - _MOST_NAMED} more"]
    return join_words(quoted, conjunction)

"""The findings, and the digest of an audit that the terminal prints."""

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.formatting import plural
from fairdash.metrics import registry
from fairdash.metrics.base import Metric, Result
from fairdash.views.blocks import Block, Bullets, Cell, Claims, Column, Grid, Heading, Paragraph
from fairdash.views.group_figures import is_small
from fairdash.views.overview import compare, set_up
from fairdash.views.overview.answer import CAVEAT, claim_of, ranked_findings, why_no_findings
from fairdash.views.overview.readings import LIMITS
from fairdash.views.section import Section, absences, unit_of
from fairdash.views.tables import cell

SUMMARY_METRICS = (*(headline.metric for headline in compare.HEADLINES), "hidden_subgroup")
"""The measures that the findings and the side-by-side table may have to wait for."""

_FIGURE_COLUMNS = (Column("Form"), Column("Of"), Column("Figure (95% interval)", "number"))


def _finding_blocks(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    claims = [claim_of(finding) for finding in ranked_findings(audit, attributes)]
    return [Claims(claims), Paragraph(CAVEAT, quiet=True)] if claims else [Paragraph(why_no_findings(audit))]


FINDINGS = Section(key="findings", title="Findings", page="compare", metrics=(), build=_finding_blocks)


def _figure_cells(audit: Audit, metric: Metric, result: Result) -> list[Cell]:
    ranged = f"{result.extra['range']} range" if result.extra.get("range") else ""
    return [
        metric.forms.get(result.form or "", result.form or ""),
        ": ".join(filter(None, (result.attribute or "all attributes", result.group))),
        cell(result, ranged, unit_of(audit, metric.key, result.form)),
    ]


def _most_marked(metric: Metric, results: Sequence[Result]) -> Result:
    """The figure furthest from the better end among the measure's first form, passing over small groups."""
    defined = [result for result in results if result.value is not None and result.form == results[0].form]
    large = [result for result in defined if not is_small(result)]

    def distance(result: Result) -> float:
        value = result.value or 0.0
        return {"higher": -value, "nearer 0": abs(value), "nearer 1": abs(value - 1)}.get(metric.better or "", value)

    return max(large or defined or results, key=distance)


def summary(audit: Audit, *, in_full: bool = False) -> list[Block]:
    """Findings first; then either every figure, or one figure for each measure."""
    names = [grouping.name for grouping in audit.input.groupings]
    claims = [claim_of(finding) for finding in audit.findings]
    sentences = [f"{claim.label}. {claim.text} {claim.figures}".strip() for claim in claims]
    answer = (
        [Bullets(sentences, numbered=True), Paragraph(CAVEAT)] if sentences else [Paragraph(why_no_findings(audit))]
    )
    blocks: list[Block] = [Heading("Findings"), *answer]
    blocks += [Heading("The data"), set_up.headline(audit.input), *set_up.warnings(audit.input)]
    blocks += [Bullets(audit.input.notes), *set_up.left_out(audit.input, set_up.unmatched(audit))]
    if limits := LIMITS.blocks(audit):
        blocks += [Heading(LIMITS.title), *limits]
    measured = [(metric, results) for metric in registry.METRICS if (results := audit.select(metric.key))]
    if in_full:
        blocks += [
            Grid(
                metric.title,
                _FIGURE_COLUMNS,
                [_figure_cells(audit, metric, row) for row in results],
                metric.explanation,
            )
            for metric, results in measured
        ]
    elif measured:
        brief = [
            [metric.title, *_figure_cells(audit, metric, _most_marked(metric, results))] for metric, results in measured
        ]
        caption = "--only prints a measure in full, with what it means; --json and --xlsx hold every figure."
        blocks += compare.figures(audit, names)
        blocks.append(Grid("Each measure's most marked figure", (Column("Measure"), *_FIGURE_COLUMNS), brief, caption))
    if in_full and (missing := absences(audit, audit.skipped)):
        blocks += [Heading("Not computed"), Bullets([notice.text for notice in missing])]
    elif audit.skipped:
        blocks.append(Paragraph(f"Not computed: {plural(len(audit.skipped), 'measure')}. --only or --json says why."))
    return blocks

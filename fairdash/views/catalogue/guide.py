"""A guide to every measure in the list, with its figures. A new measure appears here with no further work."""

from __future__ import annotations

from fairdash.audit import Audit
from fairdash.formatting import join_words
from fairdash.metrics import registry
from fairdash.metrics.base import Metric, Question
from fairdash.views.blocks import Aside, Block, Column, Grid, Notice, Paragraph
from fairdash.views.catalogue.published import CALIBRATION, FURTHER, ROC, independence
from fairdash.views.catalogue.survey import SURVEY
from fairdash.views.contents import SECTIONS
from fairdash.views.figure_table import figure_table
from fairdash.views.section import TOGETHER, Section, why_absent

ADVICE = {
    Question.SELECTION: "Start here: these need no outcome, and most rules on adverse impact use them.",
    Question.ERRORS: "For when you trust the recorded outcome. Choose the mistake that hurts: false positives if a "
    "positive decision is adverse, false negatives if it is favourable.",
    Question.MEANING: "For when someone acts on the score as a prediction. Where groups' outcomes differ, a score "
    "that means the same for all will make uneven mistakes.",
    Question.INDIVIDUALS: "For a complaint about particular people. An input that the file lacks looks like unequal "
    "treatment.",
    Question.INFLUENCE: "For a system that is said not to see the attribute. Other inputs can stand in for it.",
    Question.PROCESS: "About the way a decision is reached, whatever its result.",
    Question.ALTERNATIVES: "Once a gap is established: could it have been avoided?",
    Question.DATA: "Read these first if many people's group is unknown.",
}

CHOOSING: list[Block] = [
    Paragraph(
        "No system can do well on every measure: where groups' outcomes differ, equal selection, equal mistakes and "
        "equal meaning conflict. Choose the question from the harm alleged and the law that applies, before you look "
        "at the figures. Among this many measures, some will look bad by chance."
    ),
    Grid(
        "Where to start",
        [Column("If the concern is that…"), Column("Start with"), Column("Under")],
        [
            ["one group is turned down or flagged more often", "Impact ratio, demographic parity", "Selection"],
            ["the harm falls on a combination, such as older women", "Differential fairness", "Selection"],
            ["people of one group are wrongly flagged or passed over", "Equalised odds", "Errors"],
            ["the system simply works badly for one group", "Worst group's error rate", "Errors"],
            ["the same score overstates one group's risk", "Calibration gap", "Meaning"],
            ["the attribute itself changes decisions", "Discriminative risk, disparate treatment", "Individuals"],
            ["other inputs stand in for the attribute", "Protected share", "Influence"],
        ],
    ),
]

_PLACED_APART = {section.key for section in (ROC, CALIBRATION, FURTHER, SURVEY)}
_NOTHING_TO_SHOW = "It found nothing to report for this attribute and set-up."
_BETTER = {
    None: "Neither direction is better in itself.",
    "lower": "Lower is better.",
    "higher": "Higher is better.",
    "nearer 0": "Nearer 0 is better.",
    "nearer 1": "Nearer 1 is better.",
}


def measures_for(question: Question) -> list[Metric]:
    return [metric for metric in registry.METRICS if metric.question is question]


def available_first(audit: Audit, measures: list[Metric]) -> list[Metric]:
    return sorted(measures, key=lambda metric: metric.key in audit.skipped)


def status(audit: Audit, metric: Metric) -> str:
    """A few words for a measure that has no figures."""
    if metric.key in audit.computed:
        return "" if audit.select(metric.key, scope=...) else "nothing to report"
    if metric.key in audit.skipped:
        return "not available"
    return "computing" if metric.key in audit.unfinished else "on request"


def entry(audit: Audit, metric: Metric, name: str, *, figures: bool = True) -> list[Block]:
    """What a measure means, its figures for one attribute and for all together, what it needs and its source."""
    blocks: list[Block] = [Paragraph(f"{metric.explanation} {_BETTER[metric.better]}")]
    covered = list(dict.fromkeys(result.attribute for result in audit.select(metric.key) if result.attribute))
    if reason := why_absent(audit, metric.key):
        blocks.append(Notice(reason))
    elif covered and name not in covered:
        blocks.append(Notice(f"It has figures for {join_words(covered)}, and none for {name}."))
    if figures and (results := [result for result in audit.select(metric.key) if result.attribute in (name, None)]):
        blocks.append(figure_table(metric, results, TOGETHER if covered else "Everyone"))
    elif figures and not reason and not covered:
        in_parts = [row for row in audit.select(metric.key, scope=...) if row.attribute in (name, None)]
        blocks.append(figure_table(metric, in_parts, "Everyone") if in_parts else Notice(_NOTHING_TO_SHOW))
    needs = "; ".join(need.value for need in metric.needs)
    return [*blocks, Paragraph((f"Needs {needs}. " if needs else "") + f"Source: {metric.source}.", quiet=True)]


def sections_under(metric: Metric) -> list[Section]:
    """A section that names this page follows the entry of its first measure, unless it has a place of its own there."""
    here = [section for section in SECTIONS if section.page == "all_measures" and section.key not in _PLACED_APART]
    return [section for section in here if section.metrics[0] == metric.key]


def picture(audit: Audit, question: Question, name: str) -> list[Block]:
    """The chart for each of the three classic criteria: independence, separation and sufficiency."""
    if question is Question.SELECTION:
        return independence(audit, name)
    section = {Question.ERRORS: ROC, Question.MEANING: CALIBRATION}.get(question)
    return [block for block in section.build(audit, [name]) if not isinstance(block, Aside)] if section else []

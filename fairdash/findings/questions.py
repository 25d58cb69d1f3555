"""Nothing is concluded from a figure that the answer to an open question could change."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from fairdash.data.checking.questions import OpenQuestion, Use
from fairdash.figures import Figures
from fairdash.findings.finding import Finding
from fairdash.formatting import CROSS
from fairdash.metrics import registry
from fairdash.metrics.alternatives import systems
from fairdash.metrics.base import SYSTEM, Need, Result
from fairdash.metrics.breakdown import periods, segments, stages
from fairdash.metrics.gaps import subgroups
from fairdash.plan.breakdown import STAGE

_NEEDS_MET_BY = {
    "score": {Need.SCORE, Need.MEAN, Need.MEDIAN},
    "outcome": {Need.OUTCOME, Need.SOME_OUTCOME, Need.OUTCOME_CLASSES},
    "stratum": {Need.STRATA},
    "control": {Need.CONTROLS},
    "feature": {Need.FEATURES, Need.SYSTEM, Need.ROWS},
}


def question_under(figures: Figures, row: Result) -> OpenQuestion | None:
    """The first open question whose answer could change a figure."""
    return _first_question(figures, lambda use: _rests_on(row, use))


def _first_question(figures: Figures, matters: Callable[[Use], bool]) -> OpenQuestion | None:
    """One that names no use of its column bears on everything."""
    return next((one for one in figures.input.questions if not one.uses or any(map(matters, one.uses))), None)


def under_open_questions(figures: Figures, findings: list[Finding]) -> list[Finding]:
    """Those that stand, and in place of the rest one warning for each question and attribute."""
    questions = figures.input.questions
    if stopping := [question for question in questions if question.stops_figures]:
        why = "No figure would mean anything until that is answered, so none is given."
        return [
            Finding(kind="warning", metric="unknown", attribute=None, claim=each.question, figures=why, section="data")
            for each in stopping
        ]
    told, asked = [], set()
    for finding in findings:
        question = _question_about(figures, finding)
        if question is None:
            told.append(finding)
        elif (question.question, finding.attribute) not in asked:
            asked.add((question.question, finding.attribute))
            told.append(_held_back(figures, finding, question))
    return told


def _question_about(figures: Figures, finding: Finding) -> OpenQuestion | None:
    if finding.kind != "no large gap":
        named = Result(finding.metric, attribute=finding.attribute, scope=finding.scope, value=0)
        return next(filter(None, (question_under(figures, row) for row in finding.rows or (named,))), None)
    # An all-clear rests on every comparison of its attribute, whichever figures it quotes.
    return _first_question(figures, lambda use: _could_show_a_gap(use, finding.attribute))


def _could_show_a_gap(use: Use, attribute: str | None) -> bool:
    return _involves(attribute, use.name) if use.role == "attribute" else use.role != "other score"


def _involves(attribute: str | None, name: str) -> bool:
    return attribute is None or name in (attribute, *attribute.split(CROSS))


def _rests_on(row: Result, use: Use) -> bool:
    scope, metric = row.scope or {}, next((each for each in registry.METRICS if each.key == row.metric), None)
    if use.role == "rows" or metric is None:
        return True
    match use.role:
        case "attribute":
            return _involves(row.attribute, use.name) or metric in subgroups.METRICS
        case "segment":
            return use.name in scope or metric in (*segments.METRICS, *periods.METRICS)
        case "stage":
            return STAGE in scope or metric in stages.METRICS
        case "other score":
            return scope.get(SYSTEM) == use.name or (metric in systems.METRICS and SYSTEM not in scope)
        case "score" if Need.DECISION_OR_SCORE in metric.needs:
            return row.form != "decision"
        case "feature" if metric in subgroups.METRICS:
            return True
    return bool(_NEEDS_MET_BY[use.role] & set(metric.needs))


def _held_back(figures: Figures, finding: Finding, question: OpenQuestion) -> Finding:
    subject = f" about {figures.words.column(finding.attribute)}" if finding.attribute else ""
    meanwhile = f"Until that is answered, nothing is concluded{subject}."
    if finding.is_gap:
        meanwhile += f" As the file is read for now: {finding.claim}"
    # Even which group fares worse may turn on the answer.
    unsettled = replace(finding, group=None, compared_with=None, comparisons=())
    return replace(unsettled, kind="warning", claim=question.question, figures=meanwhile)

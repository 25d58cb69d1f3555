"""What a reader must know before relying on an adjusted gap. The first sentence of each caution is its label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fairdash.audit import Audit
from fairdash.comparisons import comparison_of
from fairdash.comparisons.like_with_like import with_curved_controls
from fairdash.data.summary import Grouping
from fairdash.findings.like_with_like.controls import overlap_words
from fairdash.findings.sentences import statement
from fairdash.formatting import format_value, mid_sentence, name_some, people
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.regressions import ESTIMATED, PENALISED
from fairdash.views.like_with_like.coefficients import lines_of

Caution = tuple[str, str]
"""A label, and what it means here."""


def cautions(audit: Audit, grouping: Grouping, rows: Sequence[Result]) -> list[Caution]:
    """For some rows of one form, each with a value, the weightiest first."""
    return [*_proxies(audit, grouping, rows), *_of_groups(audit, rows), *_of_controls(audit, grouping, rows[0].form)]


def after_controls(audit: Audit, row: Result) -> str:
    """An `adjusted_difference` that has an interval, with its second fit where that reads otherwise."""
    fits = [comparison_of(audit, row), with_curved_controls(audit, row) if row.extra.get("reading_changes") else None]
    return " ".join(statement(audit, fit) for fit in fits if fit)


def _named(audit: Audit, controls: Sequence[str]) -> str:
    return name_some([f"“{audit.words.column(name)}”" for name in controls], "more")


def _proxies(audit: Audit, grouping: Grouping, rows: Sequence[Result]) -> Iterator[Caution]:
    groups = {row.group for row in rows}
    lines = lines_of(audit, "control_accounts", grouping.name, rows[0].form)
    marked = [line for line in lines if line["predicts_group"] and line["group"] in groups]
    marked.sort(key=lambda line: -abs(line["accounts_for"]))
    if controls := list(dict.fromkeys(line["control"] for line in marked)):
        yield (
            "A control may be a proxy.",
            f"The groups clearly differ in {_named(audit, controls)}. Where that difference "
            "itself comes from bias, holding it equal hides part of the gap.",
        )


def _of_groups(audit: Audit, rows: Sequence[Result]) -> Iterator[Caution]:
    for row in rows:
        if overlap := overlap_words(audit.plan, row):
            yield "Poor overlap.", f"{overlap}. For them, the regression extrapolates."
        if row.extra.get("reading_changes"):
            yield "The form of the model matters.", after_controls(audit, row)
    if unchecked := [f"“{row.group}”" for row in rows if row.number("curved") is None]:
        yield "The form of the model is untested.", f"The data cannot bear curved controls for {name_some(unchecked)}."
    if penalised := [f"“{row.group}”" for row in rows if row.extra.get("penalised")]:
        yield "A penalised fit.", f"For {name_some(penalised)}: {mid_sentence(PENALISED)}"
    if rows[0].extra.get("thin"):
        yield "Many terms for the data.", "There are under ten cases for each, so the fit is rough."
    if rows[0].extra.get("estimated"):
        yield "Estimated groups.", ESTIMATED
    if (rows[0].low or 0) * (rows[0].high or 0) > 0:
        yield _omitted_factor(audit, rows[0])


def _omitted_factor(audit: Audit, row: Result) -> Caution:
    needed, strongest = row.number("robustness"), row.number("strongest_strength")
    against = ""
    if strongest is not None:
        control = _named(audit, [str(row.extra["strongest_control"])])
        against = f" The strongest control, {control}, reaches {format_value(strongest, 'share')}."
    return (
        "Omitted factors.",
        f"To explain away the gap for “{row.group}”, something left out would have to account for "
        f"{format_value(needed, 'share')} of what the controls leave unexplained, in both group and result.{against}",
    )


def _of_controls(audit: Audit, grouping: Grouping, form: str | None) -> Iterator[Caution]:
    uses = [line for line in lines_of(audit, "control_uses", grouping.name, form) if line["terms"] is not None]
    if constant := [line["control"] for line in uses if not line["terms"] and not line["redundant_terms"]]:
        yield "Left out as constant.", f"Everyone compared has the same {_named(audit, constant)}."
    if repeated := [line["control"] for line in uses if line["redundant_terms"]]:
        yield (
            "Controls that repeat others.",
            f"The other terms already fix all or part of {_named(audit, repeated)}, so "
            "that much is left out, and is credited to them.",
        )
    if settling := [line["control"] for line in uses if line["settles_some"]]:
        yield (
            "Settled decisions.",
            f"Some values of {_named(audit, settling)} always go with the same decision, so those "
            "people say nothing about the gap.",
        )
    if missing := [
        f"{_named(audit, [line['control']])} ({people(line['missing'])})" for line in uses if line["missing"]
    ]:
        yield "Missing values.", f"People are kept, with a term of their own, who lack {name_some(missing, 'more')}."

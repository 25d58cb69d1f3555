"""How an alternative that was tested on held-out people is told."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.finding import Finding
from fairdash.findings.phrases import sentence
from fairdash.formatting import format_value, name_some, p_words
from fairdash.metrics.base import Result
from fairdash.plan.groups import people_in


def _from_to(row: Result) -> str:
    before, after = (format_value(row.number(key), "ratio") for key in ("ratio_before", "ratio_after"))
    return f"from {before} to {after}"


def held_out_figures(figures: Figures, row: Result) -> str:
    """What the alternative did for the group whose gap was to be narrowed, and to any that clearly lost by it."""
    plan, attribute = figures.plan, str(row.attribute)
    group, other = (people_in(plan, attribute, str(name)) for name in (row.group, row.extra["compared_with"]))
    accuracy, audited = (format_value(row.number(key), "share") for key in ("accuracy_after", "accuracy_before"))
    losers = [
        f"{people_in(plan, attribute, str(each.group))} {_from_to(each)}"
        for each in figures.select(row.metric, attribute=attribute)
        if each is not row and each.high is not None and each.high < 0
    ]
    told = (
        f"On held-out rows, the impact ratio of {group} to {other} goes {_from_to(row)} (one-sided {p_words(row.p)}), "
        f"with an accuracy of {accuracy} against the audited {audited}."
    )
    return f"{told} It lowers the ratio of {name_some(losers)}." if losers else told


def confirmed(figures: Figures, metric: str) -> Iterator[Result]:
    return (row for row in figures.select(metric) if row.extra.get("confirmed") and row.value is not None)


def finding_of(figures: Figures, row: Result, *, alternative: str, terms: str, section: str) -> Finding:
    plan, helped = figures.plan, format_value(row.number("people_helped"), "people")
    who = people_in(plan, str(row.attribute), str(row.group))
    way = "more" if plan.positive_is == "favourable" else "fewer"
    return Finding(
        kind="warning",
        metric=row.metric,
        attribute=row.attribute,
        group=row.group,
        compared_with=str(row.extra["compared_with"]),
        claim=sentence(f"under {alternative}", f"about {helped} {way} {who} would have been {figures.words.positive}"),
        figures=f"{held_out_figures(figures, row)} {terms}",
        section=section,
        rows=(row,),
    )

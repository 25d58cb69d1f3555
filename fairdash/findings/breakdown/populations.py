"""Groups that the file holds more or fewer of than their population would give."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.comparisons import Comparison, comparison_of
from fairdash.comparisons.reading import beside
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, as_evidence
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import named, ratio_words
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan.groups import people_in

_METRIC = "representation_ratio"


def _gather(figures: Figures, _: ScopeNames | None) -> Gathered:
    return (as_evidence(figures, row, rank=bool(row.form)) for row in figures.select(_METRIC))


def _remarks(story: Story) -> Iterator[Remark]:
    figures, row = story.figures, story.head.row
    if row.metric != _METRIC:
        return
    yield _make_up(figures, row)
    if decided := _comparison_beside(story, "decision_representation"):
        yield _how_often(figures, decided, decided.where)
    if not figures.plan.sample:
        yield Remark("This is only as apt as the population given.")
    for form in ("false_positive_rate", "true_positive_rate"):
        if form != row.form and (errors := _comparison_beside(story, _METRIC, form)):
            yield _how_often(figures, errors, errors.quantity.among)


def _make_up(figures: Figures, row: Result) -> Remark:
    """The group's share of the file, beside its share of the population."""
    plan, share, excess = figures.plan, beside(figures, row, "selected_share"), beside(figures, row, "excess_selected")
    if share is None or share.value is None or excess is None or excess.value is None:
        return Remark("")
    of_file, of_compared = (format_value(one, "share") for one in (share.number("share_of_file"), share.value))
    whom, everyone = ("selected", "random sample") if plan.sample else ("file", "population")
    shares = [f"{of_file} of the {whom}"] if "share_of_file" in share.extra else []
    if of_file != of_compared:
        shares.append(f"{of_compared} of those in the population's groups")
    shares.append(f"{format_value(share.number('population_share'), 'share')} of the {everyone}")
    who, more = people_in(plan, str(row.attribute), str(row.group)), "more" if excess.value > 0 else "fewer"
    than = f"about {abs(excess.value):,.0f} {more} than their share"
    return Remark(sentence(f"{who} make up {join_words(shares)}: {than}"))


def _comparison_beside(story: Story, metric: str, form: str | None = None) -> Comparison | None:
    comparison = comparison_of(story.figures, beside(story.figures, story.head.row, metric, form))
    return comparison and story.oriented(comparison)


def _how_often(figures: Figures, comparison: Comparison, opening: str) -> Remark:
    if not (ratio := ratio_words(comparison, with_interval=True)):
        return Remark("")
    who = named(figures, comparison, comparison.first)
    return Remark(sentence(opening, f"{who} {comparison.quantity.happens} {ratio}"), (comparison,))


CHECKS = (
    Check(
        key="populations",
        section="populations",
        weight=lambda plan: 3 * plan.has_population,
        gather=_gather,
        rank=27,
        story="population",
        is_main=True,
    ),
)
REMARKS = (_remarks,)

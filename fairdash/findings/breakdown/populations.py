"""Groups that the file holds more or fewer of than their population would give."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.comparisons import comparison_of
from fairdash.comparisons.reading import beside
from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Gathered, weigh
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import times
from fairdash.findings.story import Remark, Story
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import ScopeNames
from fairdash.plan.groups import people_in

_METRIC = "representation_ratio"


def _gather(figures: Figures, _: ScopeNames | None) -> Gathered:
    return (weigh(figures, row, rank=bool(row.form)) for row in figures.select(_METRIC))


def _make_up(story: Story) -> Iterator[Remark]:
    figures, row = story.figures, story.head.row
    if row.metric != _METRIC:
        return
    plan, share, excess = figures.plan, beside(figures, row, "selected_share"), beside(figures, row, "excess_selected")
    if share and share.value is not None and excess and excess.value is not None:
        of_file, of_compared = (format_value(one, "share") for one in (share.number("share_of_file"), share.value))
        whom, everyone = ("selected", "random sample") if plan.sample else ("file", "population")
        shares = [f"{of_file} of the {whom}"] if "share_of_file" in share.extra else []
        if of_file != of_compared:
            shares.append(f"{of_compared} of those in the population's groups")
        shares.append(f"{format_value(share.number('population_share'), 'share')} of the {everyone}")
        who, more = people_in(plan, str(row.attribute), str(row.group)), "more" if excess.value > 0 else "fewer"
        yield Remark(
            sentence(f"{who} make up {join_words(shares)}: about {abs(excess.value):,.0f} {more} than their share")
        )
    with_decision = beside(figures, row, "decision_representation")
    if with_decision and (comparison := comparison_of(figures, with_decision)):
        comparison = story.oriented(comparison)
        if ratio := times(comparison.ratio, with_interval=True):
            first = people_in(plan, comparison.attribute, comparison.first.group)
            yield Remark(sentence(comparison.where, f"{first} {comparison.quantity.happens} {ratio}"), (comparison,))
    if not plan.sample:
        yield Remark("This is only as apt as the population given.")
    for form in ("false_positive_rate", "true_positive_rate"):
        errors = beside(figures, row, _METRIC, form)
        if errors and errors is not row and (comparison := comparison_of(figures, errors)):
            comparison = story.oriented(comparison)
            if ratio := times(comparison.ratio, with_interval=True):
                first, quantity = people_in(plan, comparison.attribute, comparison.first.group), comparison.quantity
                yield Remark(sentence(quantity.among, f"{first} {quantity.happens} {ratio}"), (comparison,))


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
REMARKS = (_make_up,)

"""Groups that the file holds more or fewer of than their population would give."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.evidence import Check, Evidence, Size, Wording, is_usable, sides
from fairdash.formatting import format_estimate, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.sizes import ratio_scale
from fairdash.plan import Plan
from fairdash.plan.wording import words


def _gather(figures: Figures) -> Iterator[Evidence | Result]:
    plan = figures.plan
    for row in figures.select("representation_ratio"):
        if row.value is None or row.low is None or row.high is None:
            yield row
            continue
        size = Size(*map(ratio_scale, (row.value, row.low, row.high)))
        reference = figures.grouping(str(row.attribute)).reference
        worse, better, size = sides(row, reference, size if plan.positive_is == "adverse" else size.turned())
        beside = (figures.find(key, None, row.attribute, row.group) for key in ("selected_share", "excess_selected"))
        quoted = tuple(other for other in beside if other and is_usable(other))
        wording = partial(_wording, plan, row, quoted, worse, better)
        yield Evidence(row=row, worse=worse, better=better, size=size, wording=wording, quoted=quoted)


def _wording(plan: Plan, row: Result, quoted: tuple[Result, ...], worse: str, better: str) -> Wording:
    is_selected, often = f"is {words(plan).positive}", "more" if plan.positive_is == "adverse" else "less"
    reference = better if worse == row.group else worse
    ratio = format_estimate(row.value, row.low, row.high, "ratio").replace(" (", " times (95% interval ")
    sentences = [f"The chance for “{row.group}” is {ratio} that for “{reference}”."]
    if len(quoted) == 2:
        share, excess = quoted[0], quoted[1].value or 0
        sentences.append(
            f"It makes up {format_value(share.value, 'share')} of the file and "
            f"{format_value(float(share.extra['population_share'] or 0), 'share')} of the population, which is about "
            f"{abs(excess):,.0f} {'more' if excess > 0 else 'fewer'} than its share."
        )
    return Wording(
        claim=f"for its size in the population, “{worse}” {is_selected} {often} often than “{better}”",
        subject=f"how often “{worse}” {is_selected} compared with “{better}”, for their sizes in the population",
        figures=" ".join([*sentences, "This is only as apt as the population given."]),
    )


CHECKS = (
    Check(
        key="populations",
        section="populations",
        weight=lambda figures: 3 * any(settings.population for settings in figures.plan.attributes.values()),
        gather=_gather,
        rank=19,
        is_main=True,
    ),
)

"""The auditor's limits, and where each figure lies against them."""

from collections import Counter
from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.formatting import Unit, format_value, plural
from fairdash.limits import Assessment, Reading
from fairdash.metrics import registry
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Limit
from fairdash.views.blocks import Aside, Block, Cell, Column, Estimate, Grid, Paragraph
from fairdash.views.section import Section, unit_of, why_absent

_ORDER: tuple[Reading, ...] = ("beyond", "inconclusive", "within")
_COLUMNS = (Column("Measure"), Column("Of"), Column("Figure", "number"), Column("Limit"), Column("Reading"))


def scope_words(scope: ScopeNames | None) -> str:
    return ", ".join(f"{kind}: {name}" for kind, name in (scope or {}).items())


def describe_limit(limit: Limit, unit: Unit | None = None) -> str:
    unit = unit or registry.metric(limit.metric).unit_of(limit.form)
    bounds = (("at least", limit.min), ("at most", limit.max))
    return " and ".join(f"{words} {format_value(bound, unit)}" for words, bound in bounds if bound is not None)


def name_limit(limit: Limit) -> str:
    """The whole limit in words, even one whose measure is misspelt, so that it can be found and removed."""
    if limit.metric not in [metric.key for metric in registry.METRICS]:
        return f"Unknown measure “{limit.metric}”"
    return f"{_measure(limit)}, for {_whom(limit) or 'every attribute'}: {describe_limit(limit)}"


def _measure(named: Limit | Result) -> str:
    metric = registry.metric(named.metric)
    return metric.title + (f": {metric.forms.get(named.form, named.form)}" if named.form else "")


def _whom(named: Limit | Result) -> str:
    whom = ": ".join(filter(None, (named.attribute, named.group)))
    return f"{whom or 'all attributes'} ({scope_words(named.scope)})" if named.scope else whom


def _row(audit: Audit, assessment: Assessment) -> list[Cell]:
    limit, result = assessment.limit, assessment.result
    named = result or limit
    unit = unit_of(audit, limit.metric, named.form)
    if result is None:
        waiting = "Its interval is not computed yet." if limit.metric in audit.unfinished else "It has no such figure."
        figure = Estimate(None, note=why_absent(audit, limit.metric) or waiting)
    else:
        reason = result.note if result.value is None else None
        figure = Estimate(result.value, result.low, result.high, reason or "", unit)
    reading = f"{assessment.reading}: {assessment.why}" if assessment.why else assessment.reading
    return [_measure(named), _whom(named) or "all attributes", figure, describe_limit(limit, unit), reading]


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    assessed = [a for a in audit.limits if a.result is None or a.result.attribute in (None, *attributes)]
    if not assessed:
        return []
    assessed.sort(key=lambda assessment: _ORDER.index(assessment.reading))
    tally = Counter(assessment.reading for assessment in assessed)
    caption = (
        "The limits are the auditor's own. A figure is within or beyond only when its whole 95% interval is. One "
        "whose measure has no intervals is read as it stands. One that is undefined, has lost its interval, rests on "
        "too few people or is no more than chance gives is inconclusive."
    )
    blocks: list[Block] = [
        Paragraph(
            f"The limits cover {plural(len(assessed), 'figure')}: "
            + ", ".join(f"{tally[reading]:,} {reading}" for reading in _ORDER)
            + "."
        )
    ]
    split = len(assessed) if len(assessed) <= 12 else len(assessed) - tally["within"]
    if split:
        blocks.append(Grid("Figures against the limits", _COLUMNS, [_row(audit, a) for a in assessed[:split]], caption))
    if rest := [_row(audit, assessment) for assessment in assessed[split:]]:
        blocks.append(Aside("Figures within their limits", [Grid("Within the limits", _COLUMNS, rest, caption)]))
    return blocks


LIMITS = Section(key="limits", title="The auditor's limits", page="compare", metrics=(), build=_build)

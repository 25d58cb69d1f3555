"""The auditor's limits, and where each figure lies against them."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from fairdash.audit import Audit
from fairdash.formatting import Unit, format_estimate, format_value, mid_sentence, plural
from fairdash.limits import Assessment, Reading
from fairdash.metrics import registry
from fairdash.metrics.base import Result, ScopeNames
from fairdash.plan import Limit
from fairdash.plan.groups import people_in
from fairdash.views.blocks import Aside, Block, Cell, Claim, Column, Estimate, Grid, Paragraph
from fairdash.views.section import Section, unit_of, why_absent
from fairdash.views.tables import cell

_ORDER: tuple[Reading, ...] = ("beyond", "inconclusive", "within")
_MOST_IN_ONE_TABLE = 12
_COLUMNS = (Column("Measure"), Column("Of"), Column("Figure", "number"), Column("Limit"), Column("Reading"))


def scope_words(scope: ScopeNames | None) -> str:
    return ", ".join(f"{kind}: {name}" for kind, name in (scope or {}).items())


def _bounds_words(limit: Limit, unit: Unit | None = None) -> str:
    unit = unit or registry.metric(limit.metric).unit_of(limit.form)
    bounds = (("at least", limit.min), ("at most", limit.max))
    return " and ".join(f"{side} {format_value(bound, unit)}" for side, bound in bounds if bound is not None)


def name_limit(limit: Limit) -> str:
    """The whole limit in words, even one whose measure is misspelt, so that it can be found and removed."""
    if limit.metric not in [metric.key for metric in registry.METRICS]:
        return f"Unknown measure “{limit.metric}”"
    return f"{_measure(limit)}, for {_whom(limit) or 'every attribute'}: {_bounds_words(limit)}"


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
        figure: Cell = Estimate(None, note=why_absent(audit, limit.metric) or waiting)
    else:
        figure = cell(result, unit=unit)
    reading = f"{assessment.reading}: {assessment.why}" if assessment.why else assessment.reading
    return [_measure(named), _whom(named) or "all attributes", figure, _bounds_words(limit, unit), reading]


def _assessed(audit: Audit, attributes: Sequence[str]) -> list[Assessment]:
    assessed = [one for one in audit.limits if one.result is None or one.result.attribute in (None, *attributes)]
    return sorted(assessed, key=lambda assessment: _ORDER.index(assessment.reading))


def tally_of_limits(audit: Audit, attributes: Sequence[str]) -> str:
    return _tally(audit, _assessed(audit, attributes))


def _tally(audit: Audit, assessed: Sequence[Assessment]) -> str:
    tally = Counter(assessment.reading for assessment in assessed)
    readings = ", ".join(f"{tally[reading]:,} {reading}" for reading in _ORDER)
    unseen = " What is withheld may be beyond them." if audit.withheld else ""
    return f"The auditor's limits cover {plural(tally.total(), 'figure')}: {readings}.{unseen}"


def breaches(audit: Audit, attributes: Sequence[str]) -> list[Claim]:
    """Each limit that is passed, once for a group however many forms show it. Every limit's worst comes first."""
    passed = [(one.limit, one.result) for one in _assessed(audit, attributes) if one.result and one.reading == "beyond"]
    by_limit: dict[str, dict[object, Claim]] = {}
    for limit, row in sorted(passed, key=lambda pair: (bool(pair[1].scope), -_excess(*pair))):
        claims = by_limit.setdefault(repr(limit), {})
        claims.setdefault((row.attribute, row.group, row.key.scope), _breach(audit, limit, row))
    return [
        claim for turn in zip_longest(*(claims.values() for claims in by_limit.values())) for claim in turn if claim
    ]


def _excess(limit: Limit, row: Result) -> float:
    assert row.value is not None
    return min(abs(row.value - bound) for bound in (limit.min, limit.max) if bound is not None)


def _breach(audit: Audit, limit: Limit, row: Result) -> Claim:
    metric, unit = registry.metric(row.metric), unit_of(audit, row.metric, row.form)
    if row.attribute and row.group in audit.grouping(row.attribute).groups:
        whom = f"for {people_in(audit.plan, row.attribute, row.group)}"
    else:
        whom = f"by {audit.words.column(row.attribute)}" if row.attribute else "over all attributes"
    where = f" ({scope_words(row.scope)})" if row.scope else ""
    form = f"{metric.forms.get(row.form, row.form)}: " if row.form else ""
    return Claim(
        "Beyond the auditor's limit",
        f"The {mid_sentence(metric.title)} {whom}{where} is {format_value(row.value, unit)}, where the limit is "
        f"{_bounds_words(limit, unit)}.",
        f"{form}{format_estimate(row.value, row.low, row.high, unit)}."
        + (" Its whole 95% interval is beyond the limit." if row.low != row.high else ""),
    )


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    if not (assessed := _assessed(audit, attributes)):
        return []
    caption = (
        "The limits are the auditor's own. A figure is within or beyond only when its whole 95% interval is. One "
        "whose measure has no intervals is read as it stands. One that is undefined, has lost its interval, rests on "
        "too few people or is no more than chance gives is inconclusive."
    )
    blocks: list[Block] = [Paragraph(_tally(audit, assessed))]
    split = len(assessed) if len(assessed) <= _MOST_IN_ONE_TABLE else sum(one.reading != "within" for one in assessed)
    if split:
        blocks.append(Grid("Figures against the limits", _COLUMNS, [_row(audit, a) for a in assessed[:split]], caption))
    if rest := [_row(audit, assessment) for assessment in assessed[split:]]:
        blocks.append(Aside("Figures within their limits", [Grid("Within the limits", _COLUMNS, rest, caption)]))
    return blocks


LIMITS = Section(key="limits", title="The auditor's limits", page="compare", metrics=(), build=_build)

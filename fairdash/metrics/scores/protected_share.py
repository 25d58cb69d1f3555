"""R²_prot: the share of a score's variation that protected attributes and their proxies explain."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fairdash.arrays import FloatArray
from fairdash.errors import UndefinedError
from fairdash.formatting import format_value
from fairdash.metrics.base import Detail, Headline, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.reproducing import Correction, Portion

if TYPE_CHECKING:
    from fairdash.stats.scores.protected_share.estimate import Share, ShareEstimate
    from fairdash.stats.scores.protected_share.people import People

SOURCE = "Ahmadi, Ascarza and Israeli, “Protected Heterogeneity”"
FEATURES_DETAIL = "protected_share.features"
FORMS = {
    "direct": "Direct",
    "with_proxies": "With proxies",
    "with_proxies_forest": "With proxies, second opinion",
    "ceiling": "Ceiling",
}
AT_CEILING_WITHIN = 0.02
_NO_FEATURES = f"Needs {Need.FEATURES.value}."
_NO_PROXY = "No proxy was identified, so this is the direct share: a lower bound."
_NO_SEARCH = "The groups are too small to search for proxies, so this is the direct share: a lower bound."
_PLAUSIBLE = "The ends are a plausible range, not a 95% interval."

Names = tuple[str, ...]


_REVISED = "The protected share's models were revised, as its interval held the truth too seldom on real features."
_DREW_ITS_FOLDS = "The direct share depended on the features, which drew its folds."


def refitted(portion: Portion) -> tuple[Correction, ...]:
    """For figures that rest on the residual score, whose intervals do not allow for the choice of models."""
    rests = "They rest on the residual score."
    return (
        Correction(format=2, why=f"{rests} {_REVISED}", portion=portion),
        Correction(format=3, why=f"{rests} {_DREW_ITS_FOLDS}", portion=portion, applies=_has_a_faint_share),
    )


def _has_a_faint_share(context: Context) -> bool:
    """Nothing is taken out of the score where the share is 0, so the least change to a faint one can matter."""
    for attribute in context.data.attributes if context.plan.features and context.data.score is not None else ():
        with suppress(UndefinedError):
            if not _estimate(context, _names(context, attribute.name)).with_proxies.low:
                return True
    return False


def _names(context: Context, attribute: str | None) -> Names:
    """The attributes behind a name, in the plan's order, so that equal sets share one fit."""
    if attribute is None:
        return context.plan.protected
    parts = context.data.attribute(attribute).parts or (attribute,)
    return tuple(name for name in context.plan.protected if name in parts)


def has_plausible_range(row: Result) -> bool:
    """Whether `low` and `high` are a plausible range. Those of a format 1 result are a 95% interval, and too narrow."""
    return row.extra.get("range") == "plausible"


def ends_in_words(row: Result) -> str:
    """The ends of a share with proxies, called what they are, such as "plausible range 34.8% to 49.2%"."""
    kind = "plausible range" if has_plausible_range(row) else "approximate 95% interval"
    return f"{kind} {format_value(row.low, 'share')} to {format_value(row.high, 'share')}"


def is_poorly_determined(row: Result) -> bool:
    return bool(row.extra.get("poorly_determined"))


@once("score", "features")
def _fits(context: Context, kind: str) -> dict[bytes, Any]:
    """Models of single attributes, which serve again when the attributes are taken together."""
    return {}


@once("score", "features")
def _estimate(context: Context, names: Names) -> ShareEstimate:
    from fairdash.stats.scores.protected_share.estimate import ShareEstimate
    from fairdash.stats.scores.protected_share.people import People

    data = context.data
    if data.score is None or data.counts is not None:
        raise UndefinedError(f"Needs {(Need.SCORE if data.score is None else Need.ROWS).value}.")
    attributes = [each.codes if each.numbers is None else each.numbers for each in map(data.attribute, names)]
    features = [*data.features.numeric.T, *data.features.codes.T]
    people = People(data.score, attributes, features, data.plan.seed, data.design.clusters)
    return ShareEstimate(people, context.progress, _fits(context, "searches"))


@once("score", "features")
def _ceiling(context: Context, names: Names) -> Share:
    return _estimate(context, names).ceiling(context.progress)


@once("score", "features")
def _plausible_range(context: Context, names: Names) -> Share:
    from fairdash.stats.scores.protected_share.plausible import plausible_range

    return plausible_range(_estimate(context, names), _ceiling(context, names), context.progress)


@once("score", "features")
def _forest(context: Context, names: Names) -> float:
    from fairdash.stats.scores.protected_share.forest import forest_share

    return forest_share(_estimate(context, names).people, context.progress, _fits(context, "forests"))


@once("score", "features")
def _residuals(context: Context, names: Names) -> FloatArray:
    return _estimate(context.part(0, 2), names).residuals(context.part(1, 2).progress)


def residual_score(context: Context, attribute: str | None) -> FloatArray:
    """Each row's score without what an attribute, an intersection or (None) all attributes explain; NaN where unknown.

    Raises `UndefinedError` where there is no such score.
    """
    return _residuals(context, _names(context, attribute))


def rests_on_weak_proxies(context: Context, attribute: str) -> bool:
    """Whether an attribute's share with proxies, and so its residual, is poorly determined."""
    from fairdash.stats.scores.protected_share import strength

    return strength.is_poorly_determined(_estimate(context, _names(context, attribute)))


@once("score", "features")
def _proxy_features(context: Context, name: str) -> Detail | None:
    from fairdash.stats.scores.protected_share.strength import feature_evidence

    estimate = _estimate(context, (name,))
    if not estimate.proxy_found:
        return None
    evidence = feature_evidence(estimate.people, estimate.searches[0], context.progress)
    columns = {
        "feature": context.data.features.names,
        "acts_as_proxy": [each.acts_as_proxy for each in evidence],
        "relied_on": [each.relied_on for each in evidence],
        "reliance": [each.reliance for each in evidence],
    }
    for link in ("alone", "score_follows"):
        for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
            columns[link + suffix] = [getattr(getattr(each, link), part) for each in evidence]
    return Detail(FEATURES_DETAIL, name, columns)


def sampling_note(people: People) -> str | None:
    if len(people.sample) == len(people.rows):
        return None
    return f"From a seeded sample of {len(people.sample):,} of the {len(people.rows):,} people."


def _result(form: str, attribute: str | None, people: People, share: Share, *notes: str | None) -> Result:
    note = " ".join(filter(None, [*notes, sampling_note(people)])) or None
    row = Result("r2_prot", form, attribute, None, share.value, share.low, share.high, n=len(people.rows), note=note)
    return replace(row, extra={"fitted": len(people.sample)})


def _with_proxies(context: Context, attribute: str | None) -> Result:
    from fairdash.stats.scores.protected_share import strength

    names = _names(context, attribute)
    estimate, share = _estimate(context, names), _plausible_range(context, names)
    found, searched = estimate.proxy_found, bool(estimate.searches)
    at_ceiling = found and _ceiling(context, names).value - share.value <= AT_CEILING_WITHIN
    poorly_determined = strength.is_poorly_determined(estimate)
    notes = [
        _PLAUSIBLE,
        None if found else _NO_PROXY if searched else _NO_SEARCH,
        "It is poorly determined." if poorly_determined else None,
        "This sits at the ceiling." if at_ceiling else None,
    ]
    result = _result("with_proxies", attribute, estimate.people, share, *notes)
    extra = {
        **result.extra,
        "range": "plausible",
        "poorly_determined": poorly_determined,
        "searched": searched,
        "proxy_found": found,
        "at_ceiling": at_ceiling,
    }
    if searched and len(names) == 1:
        told = strength.proxy_strength(estimate.searches[0], estimate.people.units)
        extra |= {f"proxy_{told.kind}": told.value, "proxy_low": told.low, "proxy_high": told.high}
    return replace(result, extra=extra)


def _ladder(context: Context, attribute: str | None) -> Iterator[Result | Detail]:
    names = _names(context, attribute)
    estimate = _estimate(context.part(0, 2), names)
    yield _result("direct", attribute, estimate.people, estimate.direct)
    if not context.plan.features:
        yield from (Result("r2_prot", form, attribute, note=_NO_FEATURES) for form in FORMS if form != "direct")
        return
    ceiling = _ceiling(context.part(4, 7), names)
    yield _with_proxies(context.part(5, 7), attribute)
    yield _result("ceiling", attribute, estimate.people, ceiling)
    if attribute is not None and (detail := _proxy_features(context.part(6, 7), attribute)):
        yield detail


def _second_opinion(context: Context, attribute: str | None) -> Iterator[Result | Detail]:
    from fairdash.stats.scores.protected_share.estimate import Share

    if context.plan.features:
        names = _names(context, attribute)
        forest = Share(_forest(context, names))
        yield _result("with_proxies_forest", attribute, _estimate(context, names).people, forest)


def _for_each_and_together(
    rows: Callable[[Context, str | None], Iterator[Result | Detail]],
) -> Callable[[Context], Iterator[Result | Detail]]:
    def compute(context: Context) -> Iterator[Result | Detail]:
        for part, attribute in context.in_turn([*context.plan.protected, None]):
            try:
                yield from rows(part, attribute)
            except UndefinedError as reason:
                yield from (Result("r2_prot", form, attribute, note=str(reason)) for form in FORMS)

    return compute


_HEADLINES = (
    Headline(
        "direct", "Share of the score, direct", "How much of the variation in scores the attribute explains on its own."
    ),
    Headline(
        "with_proxies",
        "Share with proxies (R²_prot)",
        "The same with the features that stand in for it: read the range, and do not add shares up.",
    ),
)

_DIRECT_WITHOUT_FEATURES = Correction(
    format=3,
    why=_DREW_ITS_FOLDS,
    portion=Portion(forms=("direct", "with_proxies", "ceiling"), tables=()),
    applies=lambda context: bool(context.plan.features),
)

FURTHER_KEYS = (
    FurtherKey("fitted", "How many people the models were fitted to"),
    FurtherKey("range", "`plausible` where `low` and `high` are a plausible range"),
    FurtherKey("poorly_determined", "Whether the proxy is weak, or can be neither found nor ruled out"),
    FurtherKey("searched", "Whether the groups were large enough to search for proxies"),
    FurtherKey("proxy_found", "Whether the features reveal the attribute"),
    FurtherKey("at_ceiling", "Whether the share is within 0.02 of the ceiling"),
    FurtherKey("proxy_auc", "How well the features tell the groups apart"),
    FurtherKey("proxy_r2", "How well the features tell a numeric attribute"),
    FurtherKey("proxy_low", "The low end of the interval of `proxy_auc` or `proxy_r2`"),
    FurtherKey("proxy_high", "The high end of that interval"),
)

METRICS = (
    Metric(
        headlines=_HEADLINES,
        key="r2_prot",
        title="Protected share (R²_prot)",
        explanation=(
            "The share of the differences between people's scores that the attribute explains, on its own and together "
            "with the features that give it away (its proxies). It does not depend on the cutoff."
        ),
        source=SOURCE,
        question=Question.INFLUENCE,
        needs=(Need.SCORE, Need.ROWS),
        better="lower",
        unit="share",
        forms=FORMS,
        pace="slow",
        honours=("cluster",),
        compute=_for_each_and_together(_ladder),
        fitted=Portion(),
        corrections=(Correction(format=2, why=_REVISED), _DIRECT_WITHOUT_FEATURES),
        refine=_for_each_and_together(_second_opinion),
    ),
)

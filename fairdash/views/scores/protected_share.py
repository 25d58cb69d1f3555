"""How much of the score each attribute explains, directly and through proxies, and which features are the proxies."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Bars, Dots, Series
from fairdash.formatting import Unit, format_value, join_words, people
from fairdash.metrics.base import Result
from fairdash.metrics.scores.protected_share import (
    FEATURES_DETAIL,
    FORMS,
    ends_in_words,
    has_plausible_range,
    is_poorly_determined,
)
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Heading, Notice, Paragraph
from fairdash.views.charting import series_of
from fairdash.views.section import TOGETHER, Section
from fairdash.views.tables import cell, estimate

_STRENGTHS: dict[str, tuple[str, Unit, float, float]] = {
    "auc": ("AUC", "ratio", 0.65, 0.8),
    "r2": ("R²", "share", 0.1, 0.3),
}
"""Each kind of proxy strength with its name, its unit, and where it stops being weak and starts being strong."""
_MOST_FEATURES_DRAWN = 10
_MOST_FEATURES_NAMED = 4

_ByForm = dict[str | None, Result]
"""One attribute's figures, by form."""
_Shares = dict[str | None, _ByForm]
"""By attribute, with None for all of them together."""


def _shares(audit: Audit, names: Sequence[str]) -> _Shares:
    attributes: list[str | None] = [name for name in names if name in audit.plan.protected]
    if len(attributes) == len(audit.plan.protected) > 1:
        attributes.append(None)
    shares = {name: {row.form: row for row in audit.select("r2_prot", attribute=name)} for name in attributes}
    return {name: by_form for name, by_form in shares.items() if "direct" in by_form}


def _value(by_form: _ByForm, form: str) -> float | None:
    return by_form[form].value if form in by_form else None


def _proxy_strength(row: Result | None) -> tuple[str, Estimate] | None:
    """A word for how well the features tell the attribute, and the figure behind it."""
    for kind, (name, unit, weak_below, strong_from) in _STRENGTHS.items():
        if row and (value := row.number(f"proxy_{kind}")) is not None:
            word = "weak" if value < weak_below else "moderate" if value < strong_from else "strong"
            word = word if row.extra.get("proxy_found") else "none found"
            return word, Estimate(value, row.number("proxy_low"), row.number("proxy_high"), f"{name}, {word}", unit)
    return None


def _sentence(name: str, by_form: _ByForm) -> str:
    direct, full = by_form["direct"], by_form.get("with_proxies")
    if direct.value is None:
        return f"“{name}” has no figure. {direct.note}"
    start = f"“{name}” alone explains {format_value(direct.value, 'share')} of the differences in scores"
    if full is None or full.value is None:
        return f"{start}."
    if not full.extra.get("proxy_found"):
        return f"{start}. {_why_no_proxy(full)}"
    value, ends = format_value(full.value, "share"), ends_in_words(full)
    is_weak = (strength := _proxy_strength(full)) is not None and strength[0] == "weak"
    if is_weak or is_poorly_determined(full):
        return (
            f"{start}. With its proxies the share is poorly determined ({ends}), because the features say little about "
            "any one person."
        )
    return f"{start}, and {value} with its proxies ({ends})."


def _why_no_proxy(row: Result) -> str:
    """For a share with proxies that is only the direct share."""
    if not any(key in row.extra for key in ("proxy_auc", "proxy_r2")):
        return "Its groups are too small to search for proxies, so the share is a lower bound."
    if is_poorly_determined(row):
        ends = ends_in_words(row)
        return f"Proxies could be neither found nor ruled out, so the share with them is poorly determined ({ends})."
    return "No proxy for it was identified; a faint one could be missed, so the share is a lower bound."


def _ranking(shares: _Shares) -> list[Block]:
    """Attributes are ordered only where their plausible ranges are apart."""
    ranges = {
        f"“{name}”": (row.low, row.high)
        for name, by_form in shares.items()
        if name and (row := by_form.get("with_proxies")) and has_plausible_range(row)
        if row.low is not None and row.high is not None
    }
    above: dict[str, list[str]] = {}
    overlapping = []
    for first, second in combinations(sorted(ranges, key=ranges.__getitem__, reverse=True), 2):
        if ranges[first][0] > ranges[second][1]:
            above.setdefault(first, []).append(second)
        else:
            overlapping.append(f"{first} and {second}")
    if not above:
        return [Paragraph("The ranges overlap, so the attributes cannot be ranked.")] if overlapping else []
    orders = "; ".join(f"{name} explains more than {join_words(others)}" for name, others in above.items())
    rest = f" Too close to rank: {'; '.join(overlapping)}." if overlapping else ""
    return [Paragraph(f"With proxies counted, {orders}.{rest}")]


def _has_old_interval(shares: _Shares) -> bool:
    rows = [by_form["with_proxies"] for by_form in shares.values() if "with_proxies" in by_form]
    return any(row.low is not None and not has_plausible_range(row) for row in rows)


def _ends_explained(shares: _Shares) -> str:
    if _has_old_interval(shares) or all(_value(by_form, "with_proxies") is None for by_form in shares.values()):
        return "approximate 95% intervals"
    return "a plausible range for the share with proxies, which allows for the method, and 95% intervals otherwise"


def _cautions(shares: _Shares) -> list[Block]:
    at_ceiling = [
        "all together" if name is None else f"“{name}”"
        for name, by_form in shares.items()
        if _value(by_form, "with_proxies") is not None and by_form["with_proxies"].extra.get("at_ceiling")
    ]
    blocks: list[Block] = []
    if _has_old_interval(shares):
        text = (
            "This result was saved by an earlier version, whose interval for the share with proxies is too narrow: it "
            "leaves out how much the figure depends on the method. Audit the data again before you quote it."
        )
        blocks.append(Notice(text, "warning"))
    if at_ceiling:
        text = (
            f"For {join_words(at_ceiling)}, the share with proxies sits at the ceiling: nearly all that the features "
            "explain is counted as proxy. That is common with few features of few values, and does not show that they "
            "were chosen to stand in for the attribute."
        )
        blocks.append(Notice(text))
    return blocks


def _shares_chart(shares: _Shares) -> Dots:
    series = [
        series_of(title, [by_form.get(form) for by_form in shares.values()], style)
        for style, (form, title) in enumerate(FORMS.items())
        if any(_value(by_form, form) is not None for by_form in shares.values())
    ]
    return Dots(
        title="How much of the score each attribute explains",
        caption=(
            "Direct counts the attribute alone. With proxies adds what the features reveal of it. The ceiling is what "
            f"the attribute and all the features explain. Lines are {_ends_explained(shares)}."
        ),
        sample=people(max(by_form["direct"].n or 0 for by_form in shares.values())),
        categories=[name or TOGETHER for name in shares],
        series=series,
        x=Axis("Share of the score's variation (R²_prot)", "share", low=0),
    )


def _cell(row: Result) -> Cell:
    return estimate(row, "poorly determined") if is_poorly_determined(row) else cell(row)


def _shares_grid(audit: Audit, shares: _Shares) -> Grid:
    forms = list(FORMS) if audit.plan.features else ["direct"]
    columns = [Column("Attribute"), Column("People", "people"), *(Column(FORMS[form], "share") for form in forms)]
    rows: list[list[Cell]] = []
    sampled = []
    for name, by_form in shares.items():
        direct, strength = by_form["direct"], _proxy_strength(by_form.get("with_proxies"))
        figures = [_cell(by_form[form]) if form in by_form else "not computed yet" for form in forms]
        if audit.plan.features:
            figures.append(strength[1] if strength else "")
        rows.append([name or TOGETHER, direct.n or "", *figures])
        if (fitted := direct.number("fitted")) and fitted < (direct.n or 0):
            sampled.append(fitted)
    caption = f"In brackets are {_ends_explained(shares)}. Different attributes' shares overlap, so they do not add up."
    if audit.plan.features:
        columns.append(Column("Proxy strength", "ratio"))
        caption += (
            " The second opinion is the published recipe, which uses random forests and errs more on known answers. "
            "Proxy strength is how well the features tell the attribute for people held out of the fit: an AUC runs "
            "from 0.5 (a coin toss) to 1, and an R², for a number, from 0 to 100%."
        )
    if sampled:
        caption += f" The models were fitted to a seeded sample of {people(max(sampled))}."
    return Grid("Protected share of the score", columns, rows, caption)


def overview_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    """The attributes side by side."""
    shares = _shares(audit, names)
    if not shares:
        return []
    blocks: list[Block] = [Bullets([_sentence(name, by_form) for name, by_form in shares.items() if name])]
    if not audit.plan.features:
        blocks.append(Notice("To count proxies as well, add the system's other inputs to the set-up as features."))
    if all(by_form["direct"].value is None for by_form in shares.values()):
        return blocks
    figures = Aside("Every figure", [_shares_grid(audit, shares)], essential=True)
    return [*blocks, *_ranking(shares), _shares_chart(shares), *_cautions(shares), figures]


def _feature_grid(name: str, features: pd.DataFrame, numeric: bool) -> Grid:
    rows = [
        [
            row["feature"],
            "yes" if row["acts_as_proxy"] else "no link to the score seen" if row["relied_on"] else "unclear",
            row["reliance"],
            *(Estimate(row[link], row[f"{link}_low"], row[f"{link}_high"]) for link in ("alone", "score_follows")),
        ]
        for row in features.to_dict("records")
    ]
    columns = [
        Column("Feature"),
        Column("Acts as a proxy"),
        Column("Weight in the guess", "share"),
        Column(f"Tells {name} on its own ({'R²' if numeric else 'AUC'})", "share" if numeric else "ratio"),
        Column("Explains of the score on its own", "share"),
    ]
    caption = (
        "A feature acts as a proxy when the guess clearly relies on it and the score clearly follows it. That is a "
        "statistical link: it does not show intent, or that the feature is illegitimate."
    )
    return Grid(f"Every feature's link to {name} and to the score", columns, rows, caption)


def proxy_blocks(audit: Audit, name: str) -> list[Block]:
    """Which features act as proxies for one attribute. Nothing, unless a proxy was found."""
    features, row = audit.detail(FEATURES_DETAIL, name), audit.find("r2_prot", "with_proxies", name)
    if features is None or features.empty or row is None:
        return []
    features = features.sort_values("reliance", ascending=False, kind="stable")
    proxies = [f"“{feature}”" for feature in features[features["acts_as_proxy"]]["feature"]]
    named = join_words(proxies[:_MOST_FEATURES_NAMED])
    lead = f"No single feature stands out as a proxy for “{name}”: the link is spread across them."
    if len(proxies) == 1:
        lead = f"One feature clearly acts as a proxy for “{name}”: {named}."
    elif proxies:
        led_by = ", led by" if len(proxies) > _MOST_FEATURES_NAMED else ":"
        lead = f"{len(proxies)} features clearly act as proxies for “{name}”{led_by} {named}."
    drawn = features.head(_MOST_FEATURES_DRAWN)
    caption = (
        f"A model guesses {name} from the features. Each bar is that feature's share of the accuracy lost when the "
        "features are scrambled one at a time. Those marked unclear are too small or unsure to count."
    )
    if len(drawn) < len(features):
        caption += f" The first {len(drawn)} of {len(features)} features are drawn."
    chart = Bars(
        title=f"Which features give {name} away",
        caption=caption,
        sample=people(row.number("fitted") or 0),
        categories=drawn["feature"].where(drawn["relied_on"], drawn["feature"] + " (unclear)").tolist(),
        series=[Series("Weight in the guess", drawn["reliance"].tolist())],
        x=Axis("Weight in the guess", "share", low=0),
    )
    table = _feature_grid(name, features, audit.grouping(name).numeric)
    return [Paragraph(lead), chart, Aside("Every feature", [table])]


def without_proxies(audit: Audit, name: str) -> Paragraph:
    """Why no features are listed for an attribute."""
    row = audit.find("r2_prot", "with_proxies", name)
    if row is None or row.value is None:
        return Paragraph(f"No search for proxies of “{name}” was made. {row.note if row else ''}".strip())
    if row.extra.get("proxy_found"):
        return Paragraph(f"This result does not hold the features behind the proxies of “{name}”.")
    return Paragraph(f"No features are listed for “{name}”. {_why_no_proxy(row)}")


def _build(audit: Audit, names: Sequence[str]) -> list[Block]:
    blocks = overview_blocks(audit, names)
    for name in names:
        if found := proxy_blocks(audit, name):
            blocks += [Heading(f"Proxies for {name}"), *found]
    return blocks


PROTECTED_SHARE = Section(
    key="protected_share",
    title="Protected share of the score",
    page="protected_share",
    metrics=("r2_prot",),
    build=_build,
)
SECTIONS = (PROTECTED_SHARE,)

"""What those surveyed think of the system's features."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.formatting import format_estimate, format_value, plural
from fairdash.metrics.base import Result
from fairdash.metrics.catalogue.survey import ACCURACY, APRIORI, DISPARITY, LEAST_EFFECT
from fairdash.views.blocks import Aside, Block, Bullets, Column, Grid, Paragraph
from fairdash.views.section import Section

_KNOWING = {
    APRIORI: "Knowing nothing of their effects",
    ACCURACY: "Allowing for which features raise accuracy",
    DISPARITY: "Allowing for which features widen the gap by {}",
}
_EFFECTS = {ACCURACY: "Adds to accuracy", DISPARITY: "Adds to the gap"}
_HOW_FOUND = (
    "Effects come from leaving each feature out of a model that fairdash fits to the outcomes, not from the audited "
    f"system. One over {format_value(LEAST_EFFECT, 'points')} counts."
)


def _blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    results = [row for metric in _KNOWING for row in audit.select(metric) if row.attribute in (None, *names)]
    if not results:
        return []
    caveat = "In brackets is the 95% interval, which holds only for people like those who were asked."
    for file in audit.input.further_files:
        if file.use == "survey":
            caveat += f" The survey is “{file.name}”, SHA-256 {file.sha256}."
    tables = [table for result in results if (table := _by_feature(audit, result))]
    aside = [Aside("Feature by feature", tables)] if tables else []
    return [Bullets([_sentence(result) for result in results]), Paragraph(caveat, quiet=True), *aside]


def _knowing(result: Result) -> str:
    return _KNOWING[result.metric].format(result.attribute)


def _sentence(result: Result) -> str:
    if result.value is None:
        return f"{_knowing(result)}: {result.note}"
    share = format_estimate(result.value, result.low, result.high, "share")
    sentence = f"{_knowing(result)}, {share} of {plural(result.n or 0, 'respondent')} accept every feature."
    return f"{sentence} {result.note or ''}".strip()


def _by_feature(audit: Audit, result: Result) -> Grid | None:
    table = audit.detail(f"{result.metric}_features", result.attribute)
    if table is None or table.empty:
        return None
    columns = {"feature": Column("Feature"), "accepted": Column("Respondents who accept it", "share")}
    caption = "The least accepted come first."
    if result.metric in _EFFECTS:
        columns["effect"] = Column(_EFFECTS[result.metric], "points")
        caption += f" {_HOW_FOUND}"
    rows = table.sort_values("accepted", kind="stable")[list(columns)].to_numpy(object).tolist()
    return Grid(_knowing(result), list(columns.values()), rows, caption)


SURVEY = Section(
    key="survey", title="What people think of the features", page="all_measures", metrics=tuple(_KNOWING), build=_blocks
)
SECTIONS = (SURVEY,)

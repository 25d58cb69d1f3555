"""Whether other inputs may act as proxies for an attribute."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.finding import Finding
from fairdash.formatting import format_value, join_words
from fairdash.metrics.base import Result
from fairdash.metrics.scores.protected_share import ends_in_words, is_poorly_determined

_NOTABLE_SHARE = 0.05
"""Proxies must add this much of the score's variation, even at the low end, to be worth a sentence."""


def _proxies(figures: Figures) -> Iterator[Finding]:
    rows = [row for row in figures.select("r2_prot", "with_proxies") if row.attribute and _phrase(figures, row)]
    if rows:
        yield Finding(
            kind="warning",
            metric="r2_prot",
            attribute=rows[0].attribute if len(rows) == 1 else None,
            claim="Other inputs may act as proxies.",
            figures=f"Together with the inputs that predict it, {join_words(_phrase(figures, row) for row in rows)}. "
            "These shares of the variation in scores can be large even where the inputs say little about any one "
            "person's group.",
            section="protected_share",
            rows=tuple(rows),
        )


def _phrase(figures: Figures, row: Result) -> str:
    direct = figures.find("r2_prot", "direct", row.attribute)
    if direct is None or direct.value is None or row.low is None or row.low < direct.value + _NOTABLE_SHARE:
        return ""
    name = figures.words.column(str(row.attribute))
    share = "a poorly determined share" if is_poorly_determined(row) else format_value(row.value, "share")
    return f"{name} explains {share} ({ends_in_words(row)}; {format_value(direct.value, 'share')} alone)"


OBSERVATIONS = (_proxies,)

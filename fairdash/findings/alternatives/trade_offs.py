"""Another cutoff on the audited score, where held-out people confirmed it."""

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.alternatives.gains import confirmed, finding_of
from fairdash.findings.finding import Finding
from fairdash.formatting import format_value


def better_cutoffs(figures: Figures) -> Iterator[Finding]:
    plan = figures.plan
    for row in confirmed(figures, "cutoff_gain"):
        favoured = (row.number(key) or 0 for key in ("favoured_after", "favoured_before"))
        after, before = (format_value(s if plan.positive_is == "favourable" else 1 - s, "share") for s in favoured)
        yield finding_of(
            figures,
            row,
            alternative=f"a cutoff of {row.number('setting'):.6g}",
            terms=f"In all, {after} would be {figures.words.positive} in place of {before}.",
            section="trade_offs",
        )


OBSERVATIONS = (better_cutoffs,)

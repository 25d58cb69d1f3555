"""Whether the audited system itself responds to an attribute. A stand-in says nothing of it, and gives no finding."""

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.finding import Finding, heads
from fairdash.formatting import format_estimate


def _direct_use(figures: Figures) -> Iterator[Finding]:
    rows = [row for row in figures.select("discriminative_risk", "all_groups") if row.attribute and row.value]
    for row in sorted(rows, key=lambda row: -(row.value or 0)):
        name = figures.words.column(str(row.attribute))
        yield Finding(
            kind="clear gap",
            metric=row.metric,
            attribute=row.attribute,
            claim=f"The system itself responds to {name}.",
            figures=f"Of {heads(figures.plan, row.n or 0)}, the decision changes for "
            f"{format_estimate(row.value, row.low, row.high, 'share')} when only {name} changes.",
            section="risk",
            rows=(row,),
        )


OBSERVATIONS = (_direct_use,)

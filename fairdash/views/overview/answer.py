"""An audit's answer: its findings as short claims."""

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.findings import Finding
from fairdash.views.blocks import Claim

_MOST_FINDINGS_SHOWN = 5
CAVEAT = (
    "A gap is called clear only when luck is an unlikely cause, allowing for every comparison made here. "
    "A gap is evidence: it does not show why it arose, or whether it is lawful."
)
_NOT_FOUND = ("too few people to tell", "no large gap")


def ranked_findings(audit: Audit, attributes: Sequence[str] | None = None) -> list[Finding]:
    if attributes is None:
        return list(audit.findings)
    removed = set(audit.plan.protected) - set(attributes)
    return [
        finding
        for finding in audit.findings
        if finding.attribute in (None, *attributes) and removed.isdisjoint(finding.columns)
    ]


def is_found(finding: Finding) -> bool:
    """Whether it reports a gap or a warning, rather than the lack of one."""
    return finding.kind not in _NOT_FOUND


def leading(ranked: Sequence[Finding]) -> list[Finding]:
    """The few findings that answer the question: what was found or, if nothing was, what was not."""
    return ([finding for finding in ranked if is_found(finding)] or list(ranked))[:_MOST_FINDINGS_SHOWN]


def claim_of(finding: Finding) -> Claim:
    return Claim(finding.kind.capitalize(), finding.claim, finding.figures)


def why_no_findings(audit: Audit) -> str:
    """For an audit without findings, which must not read as an all-clear."""
    plan = audit.plan
    if not (plan.score or plan.decision or plan.stages):
        cause = "Nothing has been audited, because neither a decision nor a score is chosen."
    elif audit.unfinished:
        cause = "There is no finding yet, because some measures are unfinished."
    else:
        cause = "None of the measures computed here tests for a gap between groups, so there is no finding."
    return f"{cause} That is no evidence that groups are treated alike."

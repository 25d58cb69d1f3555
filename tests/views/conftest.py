import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.metrics.registry import METRICS
from fairdash.views.blocks import Bullets, Claims, Grid, walk


@pytest.fixture(scope="session")
def said():
    """Everything that some blocks say, a paragraph or a table's row to a line."""

    def lines(block):
        match block:
            case Grid():
                return [block.title, *map(" | ".join, [[c.label for c in block.columns], *block.text()]), block.caption]
            case Bullets():
                return block.texts()
            case Claims(items):
                return [f"{claim.label}. {claim.text} {claim.figures}" for claim in items]
        marks = [mark.label for mark in getattr(block, "marks", ())]
        return [*(getattr(block, part, "") for part in ("text", "title", "caption", "sample")), *marks]

    return lambda blocks: "\n".join(line for block in walk(blocks) for line in lines(block) if line)


@pytest.fixture(scope="session")
def decided():
    """Audit rows of (group, job, decision, outcome, people) on the quick measures."""
    quick = [metric.key for metric in METRICS if metric.pace == "quick"]

    def audit(rows, positive_is="favourable", **keys):
        frame = pd.DataFrame(rows, columns=["group", "job", "decision", "outcome", "people"])
        roles = {"protected": ["group"], "decision": {"column": "decision", "positive": ["1"]}, "count": "people"}
        if frame["outcome"].notna().any():
            roles["outcome"] = {"column": "outcome", "positive": ["1"]}
        return run_audit(frame, Plan(positive_is=positive_is, **roles | keys), only=quick)

    return audit


@pytest.fixture(scope="session")
def counted(decided):
    """Audit cells of (group, positive, people), or of (group, positive, people, job)."""

    def audit(cells, positive_is="favourable", **keys):
        rows = [
            (group, job[0] if job else "any", decision, None, people)
            for group, hits, size, *job in cells
            for decision, people in ((1, hits), (0, size - hits))
        ]
        return decided(rows, positive_is, **keys)

    return audit

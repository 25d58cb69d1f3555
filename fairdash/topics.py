"""The one list that registers a topic, such as parity or HFM, with every layer.

A topic is a module of that name, within its family, in whichever layers it needs. Each layer reads its own
declarations from it:

| Module | Declares |
|---|---|
| `metrics/<topic>` | `METRICS`; `REPETITIONS` over parts of the file; `READ_BACK`, `DATA_CHECKS`, `FURTHER_KEYS` |
| `findings/<topic>` | `CHECKS` and `OBSERVATIONS` |
| `views/<topic>` | `SECTIONS` |
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

TOPICS = [
    "gaps.design",
    "gaps.rates",
    "gaps.parity",
    "gaps.impact",
    "gaps.local_law_144",
    "gaps.amounts",
    "gaps.percent_gaps",
    "gaps.hidden",
    "gaps.areas",
    "gaps.slopes",
    "breakdown.populations",
    "gaps.estimated",
    "gaps.unknown",
    "like_with_like.strata",
    "like_with_like.controls",
    "gaps.subgroups",
    "gaps.interactions",
    "like_with_like.outcomes",
    "breakdown.segments",
    "breakdown.same_people",
    "breakdown.periods",
    "breakdown.stages",
    "individuals.risk",
    "individuals.gap_parts",
    "individuals.hfm",
    "scores.protected_share",
    "scores.thresholds",
    "gaps.tails",
    "scores.residuals",
    "catalogue.published",
    "catalogue.strategic",
    "catalogue.survey",
    "individuals.causal",
    "alternatives.search",
    "alternatives.trade_offs",
    "alternatives.systems",
    "alternatives.remedies",
]
"""In the order of the report."""


def declared(layer: Literal["metrics", "findings", "views"], name: str) -> list[Any]:
    """Everything that the topics' modules in one layer list under a name."""
    modules = [f"fairdash.{layer}.{topic}" for topic in TOPICS]
    return [entry for module in modules if _exists(module) for entry in getattr(import_module(module), name, ())]


@cache
def _exists(module: str) -> bool:
    family = module.rpartition(".")[0]
    return find_spec(family) is not None and find_spec(module) is not None

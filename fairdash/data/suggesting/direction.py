"""Whether the positive decision is favourable, as the set-up changes. It decides who is harmed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fairdash.data.columns.values import cell_key
from fairdash.data.suggesting.suggestions import suggest_direction


def what_is_judged(keys: Mapping[str, Any]) -> tuple[str, tuple[str, ...]]:
    """The column that `positive_is` speaks of, and its values that count as positive."""
    if decision := keys.get("decision"):
        counts = decision.get("counts") or {}
        column = counts.get("positive") or counts.get("rate") or decision.get("column", "")
        return str(column), tuple(sorted(cell_key(str(value)) for value in decision.get("positive", ())))
    return (keys.get("score") or {}).get("column", ""), ()


def direction_after(before: Mapping[str, Any], roles: Mapping[str, Any]) -> str | None:
    """`positive_is` once the decision or the score has changed; None where the auditor must say.

    >>> before = {"decision": {"column": "approved", "positive": ["yes"]}, "positive_is": "favourable"}
    >>> [direction_after(before, {"decision": {"column": name, "positive": ["yes"]}}) for name in ("denied", "b12")]
    ['adverse', None]
    """
    (old_column, old_values), (column, values) = what_is_judged(before), what_is_judged(roles)
    current: str | None = before.get("positive_is")
    guess = suggest_direction({"decision": roles["decision"]} if roles.get("decision") else dict(roles))
    if column != old_column:
        return guess if old_column else current or guess
    if not values or set(values) & set(old_values):
        return current
    return guess or (None if old_values else current)

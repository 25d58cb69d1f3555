"""What every part of a plan is made of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, str) or hasattr(value, "__float__") else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class PlanSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, serialize_by_alias=True)

    def columns_used(self) -> Iterable[tuple[str, str]]:
        """Columns that the prepared table must hold for this section, each with its use in plain words."""
        return ()


def sections_within(value: object) -> Iterator[PlanSection]:
    """Every section that a value is or holds, at any depth."""
    if isinstance(value, PlanSection):
        yield value
        value = dict(value)
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple):
        for inner in value:
            yield from sections_within(inner)

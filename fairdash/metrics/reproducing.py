"""Which of a measure's figures an honest recomputation may not give exactly, and why."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairdash.metrics.context import Context
from fairdash.plan import Plan

if TYPE_CHECKING:
    from fairdash.metrics.base import Detail, Result


@dataclass(frozen=True)
class Portion:
    """Some of a measure's figures and tables. By default, all of them."""

    forms: tuple[str, ...] | None = None
    tables: tuple[str, ...] | None = None

    def has_form(self, form: str | None) -> bool:
        return self.forms is None or form in self.forms

    def has_table(self, name: str) -> bool:
        return self.tables is None or name in self.tables


@dataclass(frozen=True)
class Correction:
    """A change of method, after which a figure that was saved before it cannot be confirmed.

    Declare it on its measure or, where it touches every measure, in a topic's `CORRECTIONS`.
    """

    format: int
    """The first format of result that was made by the present method."""
    why: str
    """One sentence on what was wrong, for whoever verifies an earlier result."""
    portion: Portion = Portion()
    applies: Callable[[Context], bool] = lambda context: True
    """Whether the change touches this file under this plan."""
    covers: Callable[[Plan, Result | Detail], bool] = lambda plan, figure: True
    """Whether it touches this figure or table."""

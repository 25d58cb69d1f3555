"""How a table was made from its files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from fairdash.arrays import BoolArray, IntArray
from fairdash.plan.preparation import Join

if TYPE_CHECKING:
    from fairdash.data.table import Table

PlanEntry = tuple[str] | tuple[str, str | Join]
"""What asked for a step: a key of the plan and, where it holds several, which one."""


@dataclass(frozen=True)
class FileUsed:
    """A further file, as a saved result records it."""

    name: str
    """As the plan names it."""
    sha256: str | None
    rows: int
    use: Literal["joined", "stacked", "survey"]


@dataclass(frozen=True, eq=False)
class FurtherFile:
    content: bytes = field(repr=False)
    table: Table


@dataclass(frozen=True, eq=False)
class History:
    """Empty for a table that is just as it was read."""

    made_from: Table | None = None
    """The table before the last step."""
    steps: dict[PlanEntry, str] = field(default_factory=dict)
    """Each step in a sentence, for the read-back."""
    warnings: tuple[str, ...] = ()
    used: tuple[FileUsed, ...] = ()
    stacked: tuple[Table, ...] = ()
    """The tables whose rows follow one another, the first file's included."""
    origins: IntArray | None = None
    """Each row's position among the files' rows, where they were unpivoted or a count table's were unfolded."""
    unmatched: dict[Join, BoolArray] = field(default_factory=dict)
    """For each join, which of the files' rows found no match."""

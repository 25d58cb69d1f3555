"""How a table was made from its files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from fairdash.arrays import BoolArray, IntArray

if TYPE_CHECKING:
    from fairdash.data.table import Table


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
    steps: tuple[str, ...] = ()
    """Each step in a sentence, for the read-back."""
    warnings: tuple[str, ...] = ()
    used: tuple[FileUsed, ...] = ()
    stacked: tuple[Table, ...] = ()
    """The tables whose rows follow one another, the first file's included."""
    origins: IntArray | None = None
    """Each row's position among the files' rows, where they were unpivoted or a count table's were unfolded."""
    unmatched: dict[str, BoolArray] = field(default_factory=dict)
    """For each joined file, which of the files' rows found no match in it."""

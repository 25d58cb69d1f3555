"""Charts and a table that follow one slider. Every position is worked out in advance, so a browser only looks it up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fairdash.charts.spec import Lines
from fairdash.formatting import format_value


def signed(people: int) -> str:
    """A head count that is a change or a gap."""
    return ("+" if people > 0 else "") + format_value(people, "people")


@dataclass(frozen=True)
class Stop:
    """What is shown at one position of the slider."""

    value: float
    label: str
    sentence: str
    rows: Sequence[Sequence[tuple[str, str]]]
    """For each group, each of its cells as a figure and a note."""
    charts: Mapping[int, Lines] = field(default_factory=dict)
    """By their place, the charts whose title, heights or marks differ here."""
    notes: Mapping[int, str] = field(default_factory=dict)
    """By their place, a line to put under charts."""


@dataclass(frozen=True)
class Track:
    charts: Sequence[Lines]
    stops: Sequence[Stop]


@dataclass(frozen=True, kw_only=True)
class Explorer:
    label: str
    tracks: Sequence[Track]
    """One for each combination of the switches' options, the last switch changing fastest."""
    start: float
    groups: Mapping[str, int]
    """The table's rows, each with its style. They are also the charts' legend."""
    columns: Sequence[str]
    caption: str = ""
    switches: Mapping[str, Sequence[str]] = field(default_factory=dict)
    choices: Sequence[int] = ()
    """The option that each switch starts at."""
    shortcuts: Mapping[str, float] = field(default_factory=dict)
    is_cutoff: bool = False
    """The slider is then a line to drag along every chart, and those after the first are drawn small."""

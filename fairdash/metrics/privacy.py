"""Whom a measure's figures and tables rest on, so that small cells can be withheld without guessing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

from fairdash.errors import InputError

if TYPE_CHECKING:
    from fairdash.findings import Finding
    from fairdash.metrics.base import Result

Gist = tuple[str, str | None, str | None]


class RestsOn(Enum):
    GROUP = "The row's own group, and the one named in `compared_with` or else the reference"
    GROUP_IN_EACH_PART = "The same two groups in each segment, period or stage taken apart, as in a trend"
    LARGE_GROUPS = "Each group of `min_group_size` people or more taken apart, as in a widest gap"
    EACH_GROUP = "Every group of the attribute taken apart, however small; with no attribute, every combination"
    ANY_ATTRIBUTE = "Groups of any of the attributes, as in a subgroup that a search found"
    EVERYONE = "All the rows pooled, or the reference against the rest, so that no small group can be told from it"
    ONE_PERSON = "An individual, such as the number of their row"


@dataclass(frozen=True)
class TableRestsOn:
    """Whom each row of a `Detail` rests on."""

    rows: RestsOn
    groups: tuple[str, ...] = ()
    """For `RestsOn.GROUP`, the column that names the row's group, then any that name other groups."""
    people: str | None = None
    """Where the rows divide people further, as strata or score bands do, the column that counts them."""


BY_GROUP = TableRestsOn(RestsOn.GROUP, groups=("group",))
POOLED = TableRestsOn(RestsOn.EVERYONE)


@dataclass(frozen=True)
class Privacy:
    """Anything that is not declared here is withheld from a publication.

    A figure's declaration covers its value, interval, p-value and further keys, and `n` must count its people.
    `p_holm` needs no word: it is withheld with any of the tests that it allows for.
    """

    figures: RestsOn
    forms: Mapping[str, RestsOn] = field(default_factory=dict)
    """The forms that rest on others than `figures` says."""
    no_group: RestsOn = RestsOn.EACH_GROUP
    """Among figures that rest on a group, the rows that name none."""
    further: Mapping[str, RestsOn] = field(default_factory=dict)
    """Further keys that rest on others than their figure does."""
    own_keys: tuple[str, ...] = ()
    """Further keys that rest on the row's group alone. They and `n` stay when only the other group is withheld."""
    people: tuple[str, ...] = ()
    """Further keys that count other people behind the figure, who must not be too few either."""
    outcome_forms: tuple[str, ...] = ()
    """The forms that divide a group by its outcomes, in a measure that does not always need them."""
    quotes: str | None = None
    """The table, such as one of strata, of which the figure gives a row. It stays only if its groups' rows all do."""
    own_notes: bool = False
    """Whether its notes say nothing of any group but those that the figure rests on."""
    tables: Mapping[str, TableRestsOn] = field(default_factory=dict)
    """By the name of each `Detail`."""

    def of(self, result: Result) -> RestsOn:
        rests_on = self.forms.get(result.form or "", self.figures)
        needs_a_group = rests_on in (RestsOn.GROUP, RestsOn.GROUP_IN_EACH_PART)
        return self.no_group if needs_a_group and result.group is None else rests_on


def is_withheld(result: Result) -> bool:
    """Whether a figure was blanked for publication. It might have shown anything, so nothing may reassure over it."""
    return result.extra.get("withheld") is True


def gist_of(finding: Finding) -> Gist:
    """What a finding concludes, and of whom, whichever figures it is told from."""
    return finding.kind, finding.attribute, finding.group


@dataclass(frozen=True)
class Withholding:
    """What was taken out of an audit to make it fit to publish."""

    below: int
    """Figures that rest on fewer people than this are withheld."""
    groups: dict[str, tuple[str, ...]]
    """Each attribute's withheld groups. Their sizes in the audit are stand-ins that keep only their total."""
    attributes: tuple[str, ...] = ()
    """Those removed altogether, because their reference group is withheld."""
    warnings: int = 0
    findings: int = 0
    agreed: tuple[Gist, ...] | None = None
    """The findings that the full audit makes too, and so the only ones given. Release 2 did not save them."""
    measures: tuple[str, ...] | None = None
    """Those that the full audit held, which must be taken again to verify what it found."""
    knows_overlaps: bool | None = None
    """False where it was made from a saved result, which does not say how its attributes overlap."""
    is_extract: bool | None = None
    """Whether the auditor left attributes or sections out."""

    def require_at_least(self, threshold: int) -> None:
        if threshold > self.below:
            raise InputError(
                f"This result was saved for publication with cells under {self.below:,} withheld, and the sizes needed "
                f"to withhold those under {threshold:,} are gone. Start from the full result."
            )

    def without_stand_ins(self, saved_input: dict[str, Any]) -> dict[str, Any]:
        """The input as it is saved, where a made-up size could be taken for a real one."""
        groupings = []
        for grouping in saved_input["groupings"]:
            hidden, sized = (
                self.groups.get(grouping["name"], ()),
                zip(grouping["groups"], grouping["sizes"], strict=True),
            )
            groupings.append(grouping | {"sizes": [None if group in hidden else size for group, size in sized]})
        return saved_input | {"groupings": groupings}


def with_stand_ins(saved_input: dict[str, Any]) -> dict[str, Any]:
    """The reverse of `Withholding.without_stand_ins`."""
    groupings = [
        grouping | {"sizes": stand_in_sizes(grouping["sizes"], saved_input["people"] - grouping["unknown"])}
        for grouping in saved_input["groupings"]
    ]
    return saved_input | {"groupings": groupings}


def stand_in_sizes(sizes: Sequence[int | None], total: int) -> tuple[int, ...]:
    """Sizes that add up to the total, with what is left of it shared evenly among those that are withheld.

    >>> stand_in_sizes([90, None, None], 101)
    (90, 5, 6)
    """
    left, withheld = total - sum(filter(None, sizes)), sizes.count(None)
    shares = ((left + place) // withheld for place in range(withheld))
    return tuple(next(shares) if size is None else size for size in sizes)

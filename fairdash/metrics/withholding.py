"""What a publication withheld, as it is recorded in the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairdash.errors import InputError

if TYPE_CHECKING:
    from fairdash.findings import Finding
    from fairdash.metrics.base import Result

Gist = tuple[str, str | None, str | None]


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

"""The keys that a figure may have beyond its ten. A topic lists its own as `FURTHER_KEYS`."""

from typing import NamedTuple


class FurtherKey(NamedTuple):
    name: str
    meaning: str


def with_interval(name: str, meaning: str) -> tuple[FurtherKey, ...]:
    ends = (FurtherKey(f"{name}_{end}", f"The {end} end of the interval of `{name}`") for end in ("low", "high"))
    return (FurtherKey(name, meaning), *ends)


COMMON_KEYS = (
    FurtherKey("p_holm", "The p-value after Holm's adjustment"),
    FurtherKey("chance", "What the figure would reach one time in twenty by luck"),
    FurtherKey("count", "A rate's numerator, as a head count"),
    FurtherKey("se", "A difference's standard error"),
    FurtherKey("clusters", "How many clusters the group's rows form"),
    FurtherKey("estimated", "Whether the attribute's groups are estimated"),
    FurtherKey("compared_with", "The other group, where that need not be the reference"),
    FurtherKey("small", "Whether the group is under `min_group_size`"),
    FurtherKey("large", "The size from which a gap in an amount counts as large"),
    FurtherKey("withheld", "Whether the figure was kept back for publication"),
)

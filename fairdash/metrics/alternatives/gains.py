"""What the search and the other cutoffs share: the gap to narrow, and the rows that report a held-out test."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from fairdash.arrays import IntArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Result
from fairdash.metrics.further_keys import FurtherKey
from fairdash.stats.alternatives.gains import FEWEST_IN_A_GROUP, DecidedPeople, Disparity, HeldOutTest
from fairdash.stats.alternatives.splits import Split
from fairdash.stats.inference.intervals import ALPHA
from fairdash.stats.inference.significance import holm

GAIN_KEYS = (
    FurtherKey("ratio_before", "The group's impact ratio on held-out people, under the audited decisions"),
    FurtherKey("ratio_after", "The same under the alternative"),
    FurtherKey("accuracy_before", "The accuracy of the audited decisions on held-out people"),
    FurtherKey("accuracy_after", "The same of the alternative"),
    FurtherKey("accuracy_change_at_least", "The one-sided 95% bound on the change in accuracy"),
    FurtherKey("favoured_before", "The share of all held-out people whose audited decision was favourable"),
    FurtherKey("favoured_after", "The same under the alternative"),
    FurtherKey("people_helped", "How many more of the group, in the whole audit, would get the favourable decision"),
    FurtherKey("held_out", "How many people, of all groups, were held out"),
    FurtherKey("confirmed", "For the group whose gap was to be narrowed, whether the alternative passed its tests"),
)


def as_favourable(data: Dataset, labels: IntArray | None) -> IntArray:
    """Decisions or outcomes with 1 for the side that favours a person. −1 stays."""
    assert labels is not None
    return labels if data.plan.positive_is == "favourable" else np.where(labels < 0, labels, 1 - labels)


def decided_people(data: Dataset, attribute: Attribute, part: Split) -> DecidedPeople:
    favourable, merited = (as_favourable(data, labels)[part.rows] for labels in (data.decision, data.outcome))
    groups = attribute.codes[part.rows].astype(np.intp)
    return DecidedPeople(groups, len(attribute.labels), favourable.astype(float), merited, part.design(data.design))


def gap_to_narrow(data: Dataset, attribute: Attribute, part: Split) -> Disparity:
    sizeable = np.flatnonzero(attribute.sizes >= data.plan.min_group_size).tolist()
    groups = [group for group in sizeable if group not in attribute.non_answers]
    disparity = decided_people(data, attribute, part).clearest_disparity(attribute.reference, groups)
    if disparity is None:
        raise UndefinedError(
            "Nothing was tried, because no impact ratio is clearly under 1 in the part of the file that a choice is "
            "made on. That does not rule out a gap."
        )
    return disparity


@dataclass(frozen=True, eq=False)
class Tested:
    test: HeldOutTest
    about: Mapping[str, float] = field(default_factory=dict)
    """Further keys that say what the alternative is."""


def gain_rows(key: str, data: Dataset, by_attribute: Mapping[str, Tested | str]) -> Iterator[Result]:
    """From each attribute's test, or the reason why it has none. Holm's adjustment runs over the attributes."""
    tests = {name: each.test for name, each in by_attribute.items() if isinstance(each, Tested)}
    adjusted = dict(zip(tests, holm([test.gains[test.disparity.group].p for test in tests.values()]), strict=True))
    for name, tested in by_attribute.items():
        attribute = data.attribute(name)
        if isinstance(tested, Tested):
            yield from (_row(key, data, attribute, group, tested, adjusted[name]) for group in tested.test.gains)
        else:
            others = [label for group, label in enumerate(attribute.labels) if group != attribute.reference]
            yield from (Result(key, None, name, label, note=tested) for label in others)


def _row(key: str, data: Dataset, attribute: Attribute, group: int, tested: Tested, adjusted_p: float) -> Result:
    test, names = tested.test, (key, None, attribute.name, attribute.labels[group])
    people, gain, size = test.people, test.gains[group], int(test.people.sizes[group])
    compared_with = {"compared_with": attribute.labels[test.disparity.benchmark]}
    if not test.can_judge(group):
        note = f"Needs {FEWEST_IN_A_GROUP} held-out people in each group, and a favourable decision in the other one."
        return Result(*names, n=size, note=note, extra=compared_with)
    decided = data.people_in((attribute.codes == group) & (as_favourable(data, data.decision) >= 0))
    extra = {
        "ratio_before": gain.before,
        "ratio_after": gain.after,
        "accuracy_before": test.accuracy.before,
        "accuracy_after": test.accuracy.after,
        "accuracy_change_at_least": test.accuracy.bound(ALPHA),
        "favoured_before": people.share_favoured(people.favourable),
        "favoured_after": people.share_favoured(test.chance),
        "people_helped": round(test.rises[group] * decided),
        "held_out": int(people.counts.sum()),
        "small": bool(attribute.sizes[group] < data.plan.min_group_size),
    }
    if group == test.disparity.group:
        extra |= {"p_holm": adjusted_p, "confirmed": test.confirms(adjusted_p, data.plan.repair.accuracy_tolerance)}
    return Result(
        *names, gain.value, *gain.interval, p=gain.p, n=size, extra={**compared_with, **extra, **tested.about}
    )

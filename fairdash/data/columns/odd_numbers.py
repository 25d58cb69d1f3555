"""Warnings about numbers: codes for no answer, a few values that drive a figure, and near misses of a cutoff."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.checking.statements import about
from fairdash.data.columns.non_answers import SENTINEL
from fairdash.data.columns.values import quote_some, tally
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.labels import apply_cutoff
from fairdash.formatting import format_value, plural
from fairdash.plan import AttributeSettings

DRIVING_SHARE = 0.25
"""Of a column's variance, due to its few outlying values."""
OUTLYING_WIDTHS = 5
"""How far out those lie, in widths of the range that holds all the others."""
_FEW_ROWS, _FEW_SHARE = 3, 0.005
_FEWEST_TO_JUDGE = 30
_ROUNDING_ERROR = 1e-12
_NAME_OF_CODES = re.compile(r"(?i)countr|nation|citizen|code|zip|ethnic|race|religio|language|region|origin|birthplace")


def odd_numbers(data: Dataset) -> Iterator[str]:
    audited = {attribute.name: attribute.numbers for attribute in data.attributes}
    if data.plan.score:
        audited[data.plan.score.column] = data.score
    features = {}
    if data.table.repeats is None:
        features = dict(zip(data.features.numeric_names, data.features.numeric.T, strict=True))
    for name, numbers in (audited | features).items():
        if numbers is None or name in data.table.coarsened:
            continue
        if codes := _outlying_codes(numbers):
            people = data.people_in(np.isin(numbers, codes))
            yield about(
                f"“{name}” is {quote_some(f'{code:.15g}' for code in codes)} for {plural(people, 'person', 'people')}, "
                "far from its other values. If that is a code for no answer, mark it as unknown or missing: it is "
                "now read as a real number.",
                people=people,
            )
        elif name in audited:
            yield from driving_values(data, name, numbers)
    yield from _near_misses(data)
    for attribute in data.attributes:
        yield from _codes_in_quartiles(data, attribute)


def _outlying_codes(numbers: FloatArray) -> list[float]:
    """Numbers such as 8888 or -1 at either end of a column, set well apart from the rest."""
    numbers = np.ascontiguousarray(numbers)
    rest, found = numbers[~np.isnan(numbers)], list[float]()
    for extreme in (np.max, np.min):
        while len(rest) and len(found) < 6 and SENTINEL.fullmatch(f"{(code := float(extreme(rest))):.15g}"):
            rest = rest[rest != code]
            found.append(code)
    if not found or not len(rest) or (low := float(rest.min())) == (high := float(rest.max())):
        return []
    # Below a count or an amount, any negative number is out of place; but -1, 0, 1 is a scale.
    has_floor = low >= 0 and high >= 10
    return sorted(code for code in found if code > 2 * high - low or code < 2 * low - high or (code < 0 and has_floor))


def driving_values(data: Dataset, name: str, numbers: FloatArray) -> Iterator[str]:
    """A warning where a few of a column's numbers, one for each row audited, supply much of its variance."""
    if (found := _outliers(numbers, data.counts)) is None:
        return
    rows, share = found
    texts = tally(data.table, name, data.rows[rows], None if data.counts is None else data.counts[rows], most=3)
    least, most = (format_value(float(extreme(numbers[~rows]))) for extreme in (np.nanmin, np.nanmax))
    yield about(
        f"A few values of “{name}” make up {format_value(share, 'share')} of its variance: {texts}, first on "
        f"{data.table.place(int(data.rows[rows.argmax()]))}. The rest lie from {least} to "
        f"{most}. Averages and shares of variance rest on those few, however narrow their "
        "intervals. If they are mistakes, correct them or list them as missing.",
        people=1,
    )


def _outliers(numbers: FloatArray, counts: IntArray | None) -> tuple[BoolArray, float] | None:
    known = ~np.isnan(numbers)
    values, people = numbers[known], None if counts is None else counts[known]
    if len(values) < _FEWEST_TO_JUDGE:
        return None
    few = max(_FEW_ROWS, int(_FEW_SHARE * len(values)))
    low, high = np.partition(values, [few, -few - 1])[[few, -few - 1]]
    reach = OUTLYING_WIDTHS * (high - low)
    far = (values < low - reach) | (values > high + reach)
    if not reach or not far.any():
        return None

    def spread(chosen: BoolArray) -> float:
        scaled, weights = values[chosen] / np.abs(values).max(), None if people is None else people[chosen]
        return float(np.average((scaled - np.average(scaled, weights=weights)) ** 2, weights=weights))

    share = 1 - spread(~far) / spread(np.ones_like(far))
    rows = np.zeros(len(numbers), dtype=bool)
    rows[known] = far
    return (rows, share) if share >= DRIVING_SHARE else None


def _near_misses(data: Dataset) -> Iterator[str]:
    role = data.plan.score
    if role is None or role.cutoff is None or data.score is None:
        return
    close = np.abs(data.score - role.cutoff) <= _ROUNDING_ERROR * abs(role.cutoff)
    close[close] = apply_cutoff(data.score[close], role) != apply_cutoff(np.array(role.cutoff), role)
    if people := data.people_in(close):
        yield about(
            f"“{role.column}” is {float(data.score[close][0])!r} or as near to the cutoff for "
            f"{plural(people, 'person', 'people')}. A spreadsheet shows that as {role.cutoff:.15g}, but they get the "
            "opposite decision from a person with exactly that score. If the system rounded, move the cutoff slightly.",
            people=people,
        )


def _codes_in_quartiles(data: Dataset, attribute: Attribute) -> Iterator[str]:
    name, settings = attribute.name, data.plan.attributes.get(attribute.name, AttributeSettings())
    if attribute.numbers is None or settings.kind or settings.bands or name in data.table.coarsened:
        return
    numbers = attribute.numbers[~np.isnan(attribute.numbers)]
    if (numbers != np.floor(numbers)).any():
        return
    distinct = np.unique(numbers)
    # Ages and years run without gaps. Codes are scattered, and each is still shared by many.
    is_scattered = np.median(np.diff(distinct)) > 1 and data.people >= 5 * len(distinct)
    if is_scattered or _NAME_OF_CODES.search(name):
        yield about(
            f"“{name}” is cut into quartiles, but its {len(distinct):,} whole numbers look like codes. If they are, "
            "treat it as categories: a band of codes is not a group of people."
        )

"""Values that stand apart from their column: codes for no value, a second scale, and a few that drive a figure."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fairdash.arrays import BoolArray, FloatArray, IntArray
from fairdash.data.columns.dates import DateArray
from fairdash.data.columns.non_answers import SENTINEL
from fairdash.data.dataset import Dataset
from fairdash.formatting import format_value

DRIVING_SHARE = 0.25
"""Of a column's variance, due to its few outlying values."""
OUTLYING_WIDTHS = 5
"""How far out those lie, in widths of the range that holds all the others."""
_FEW_ROWS, _FEW_SHARE = 3, 0.005
_FEWEST_TO_JUDGE = 30
_EMPTY_RATIO, _TIMES_APART = 4, 10
_FEWEST_ON_A_SCALE, _SHARE_ON_A_SCALE = 5, 0.02
_YEARS_APART = np.timedelta64(3653, "D")
_ENDS_OF_A_YEAR = ("-01-01", "-12-30", "-12-31")


def odd_numbers(data: Dataset) -> Iterator[str]:
    audited = {attribute.name: attribute.numbers for attribute in data.attributes}
    if data.plan.score:
        audited[data.plan.score.column] = data.score
    for name, numbers in audited.items():
        # A question is asked about a code instead.
        if numbers is not None and name not in data.table.coarsened and not outlying_codes(numbers):
            yield from driving_values(data, name, numbers)


def placeholder_days(days: DateArray) -> DateArray:
    """Days such as 1900-01-01 and 9999-12-31: the end of a year, ten years or more beyond all the others."""
    rest, found = np.unique(days[~np.isnat(days)]), list[np.datetime64]()
    while len(rest) > 2 and rest[1] - rest[0] >= _YEARS_APART and str(rest[0]).endswith(_ENDS_OF_A_YEAR):
        found, rest = [*found, rest[0]], rest[1:]
    while len(rest) > 1 and rest[-1] - rest[-2] >= _YEARS_APART and str(rest[-1]).endswith(_ENDS_OF_A_YEAR):
        found, rest = [*found, rest[-1]], rest[:-1]
    return np.array(found, "datetime64[D]")


def start_of_larger_scale(numbers: FloatArray) -> float | None:
    """The least of the larger amounts, where amounts fall into two clusters with a wide and empty stretch between."""
    amounts = np.sort(numbers[numbers > 0])
    fewest = max(_FEWEST_ON_A_SCALE, int(_SHARE_ON_A_SCALE * len(amounts)))
    if len(amounts) < max(_FEWEST_TO_JUDGE, 2 * fewest) or (numbers < 0).any() or amounts[-1] <= 1:
        return None
    inner = amounts[fewest - 1 : len(amounts) - fewest + 1]
    steps = inner[1:] / inner[:-1]
    split = int(steps.argmax()) + fewest
    small, large = amounts[:split], amounts[split:]
    # One value that many share, such as a flat fee or a code, is no scale.
    both_vary = small[0] < small[-1] and large[0] < large[-1]
    is_apart = steps.max() >= _EMPTY_RATIO and np.median(large) >= _TIMES_APART * np.median(small)
    return float(large[0]) if both_vary and is_apart else None


def outlying_codes(numbers: FloatArray) -> list[float]:
    """Numbers such as 8888 or -1 at either end of a column, set well apart from the rest."""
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
    texts = data.tally(name, rows, most=3)
    least, most = (format_value(float(extreme(numbers[~rows]))) for extreme in (np.nanmin, np.nanmax))
    yield (
        f"A few values of “{name}” make up {format_value(share, 'share')} of its variance: {texts}, first on "
        f"{data.table.place(int(data.rows[rows.argmax()]))}. The rest lie from {least} to {most}. Averages and shares "
        "of variance rest on those few, however narrow their intervals. If they are mistakes, correct them or list "
        "them as missing."
    )


def _outliers(numbers: FloatArray, counts: IntArray | None) -> tuple[BoolArray, float] | None:
    known = ~np.isnan(numbers)
    values, people = numbers[known], None if counts is None else counts[known]
    if len(values) < _FEWEST_TO_JUDGE:
        return None
    few = max(_FEW_ROWS, int(_FEW_SHARE * len(values)))
    low, high = (np.partition(values, place)[place] for place in (few, -few - 1))
    reach = OUTLYING_WIDTHS * (high - low)
    far = (values < low - reach) | (values > high + reach)
    if not reach or not far.any():
        return None

    def variance(chosen: BoolArray) -> float:
        scaled, weights = values[chosen] / np.abs(values).max(), None if people is None else people[chosen]
        return float(np.average((scaled - np.average(scaled, weights=weights)) ** 2, weights=weights))

    share = 1 - variance(~far) / variance(np.ones_like(far))
    rows = np.zeros(len(numbers), dtype=bool)
    rows[known] = far
    return (rows, share) if share >= DRIVING_SHARE else None

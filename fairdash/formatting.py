"""How figures and lists are written, the same on every page and in every file."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Amount:
    """The auditor's own unit for a price, a premium or pay. A currency sign goes before the figure, words after it."""

    name: str

    @property
    def is_sign(self) -> bool:
        return any(unicodedata.category(character) == "Sc" for character in self.name[-1:]) and len(self.name) <= 3


Unit = Literal["share", "points", "ratio", "fine ratio", "number", "amount", "people"] | Amount
"""``share`` and ``points`` are both stored as fractions: 0.169 prints as 16.9% or as 16.9 points.

A ``fine ratio`` has three decimals. A measure declares ``amount``, and a view names it with `in_own_unit`.
"""

UNDEFINED = "undefined"
CROSS = " × "
"""Between the parts of an intersection, and of its groups."""
WITHHELD = "withheld"
"""The whole note of a figure that is kept back for publication."""
MINUS = "−"
SIGNIFICANCE_LEVEL = 0.05
"""The conventional level, for one test. The findings allow for every test, and ask for more."""

_SCALE: dict[Unit, int] = {"share": 100, "points": 100}
_DECIMALS: dict[Unit, int] = {"share": 1, "points": 1, "ratio": 2, "fine ratio": 3, "people": 0}
_SUFFIX: dict[Unit, str] = {"share": "%", "points": " points"}
# Rounding onto one of these would change what a reader concludes: 79.96% is not four-fifths, nor 99.99% everyone.
_LANDMARKS: dict[Unit, tuple[float, ...]] = {"share": (100.0,), "ratio": (0.8,), "fine ratio": (0.8,)}
_MOST_DECIMALS = 6
_MOST_NAMED = 3
# What floating point leaves when equal figures are subtracted.
_NOISE = 1e-13
_NOISE_IN_AMOUNTS = 1e-9


def is_undefined(value: float | None) -> bool:
    return value is None or math.isnan(value)


def display_scale(unit: Unit) -> int:
    """What a stored value is multiplied by before it is shown."""
    return _SCALE.get(unit, 1)


def in_own_unit(unit: Unit, name: str | None) -> Unit:
    """An amount with the name that the auditor gave its unit, if any. Other units stay as they are.

    >>> [format_value(-14088.01, in_own_unit("amount", name)) for name in ("$", "dollars a year", None)]
    ['−$14,088', '−14,088 dollars a year', '−14,088']
    """
    return Amount(name) if unit == "amount" and name else unit


def unit_label(unit: Unit) -> str:
    """What an axis or heading adds to its label, where the figures beneath do not say it.

    >>> [unit_label("points"), unit_label(Amount("$")), unit_label("share")]
    [' (percentage points)', ' ($)', '']
    """
    if isinstance(unit, Amount):
        return f" ({unit.name})"
    return " (percentage points)" if unit == "points" else ""


def _suffix(unit: Unit) -> str:
    if isinstance(unit, Amount):
        if unit.is_sign:
            return ""
        return unit.name if unit.name == "%" else f" {unit.name}"
    return _SUFFIX.get(unit, "")


def unit_in_words(unit: Unit) -> str:
    """A suffix that is written once for a figure and its interval, where a sign is repeated."""
    return suffix if (suffix := _suffix(unit)).startswith(" ") else ""


def format_value(value: float | None, unit: Unit = "number") -> str:
    """Write one figure. Rounding never turns it into 0, 100% or a ratio of 0.80 when it is not.

    >>> [format_value(0.4485, "share"), format_value(0.169, "points"), format_value(7214, "people")]
    ['44.9%', '16.9 points', '7,214']
    >>> [format_value(None), format_value(0.00002, "share"), format_value(0.7996, "ratio"), format_value(5.0)]
    ['undefined', '0.002%', '0.7996', '5']
    """
    if value is None or math.isnan(value):
        return UNDEFINED
    digits = format_digits(value, unit)
    if isinstance(unit, Amount) and unit.is_sign:
        return (MINUS if digits.startswith(MINUS) else "") + unit.name + digits.removeprefix(MINUS)
    return digits + _suffix(unit)


def format_bare(value: float | None, unit: Unit) -> str:
    """A figure without a unit that is in words, where that is named once nearby. It keeps a sign such as % or $."""
    return format_value(value, unit).removesuffix(unit_in_words(unit))


def format_digits(value: float, unit: Unit) -> str:
    """The figure without its “%” or “points”, for a column or axis that names the unit once."""
    is_amount = unit == "amount" or isinstance(unit, Amount)
    is_noise = abs(value) < (_NOISE_IN_AMOUNTS if is_amount else _NOISE)
    shown = 0.0 if is_noise else float(value) * display_scale(unit)
    size = abs(shown)
    if math.isinf(size):
        digits = "∞"
    elif size >= 1e15 or 0 < size < 10**-_MOST_DECIMALS:
        digits = f"{size:.1e}"
    elif is_amount:
        digits = _rounded(size, _decimals_of_amount(size))
    elif unit == "number":
        digits = _rounded(size, _decimals_of_number(size))
    else:
        digits = _rounded(size, _DECIMALS[unit], _LANDMARKS.get(unit, ()))
    return (MINUS if shown < 0 else "") + digits.replace("-", MINUS)


def _decimals_of_amount(size: float) -> int:
    if size >= 100 or size == 0:
        return 0
    return 2 if size >= 0.1 else 3


def _decimals_of_number(size: float) -> int:
    if size.is_integer() or size >= 10_000:
        return 0
    if size >= 100:
        return 1
    return 3 if size >= 0.01 else 4


def _rounded(size: float, decimals: int, landmarks: Iterable[float] = ()) -> str:
    """With as many more decimals as keep the figure off zero, and on its own side of each landmark."""
    avoided = [mark for mark in (0.0, *landmarks) if not math.isclose(size, mark, rel_tol=_NOISE)]
    # The nudge rounds a half upwards, as a reader would by hand, whichever way binary storage fell.
    size *= 1 + 1e-15
    while decimals < _MOST_DECIMALS and round(size, decimals) in avoided:
        decimals += 1
    if (mark := round(size, decimals)) in avoided:
        size = mark + math.copysign(10**-decimals, size - mark)
    return f"{size:,.{decimals}f}"


def format_interval(low: float | None, high: float | None, unit: Unit = "number") -> str:
    """Write an interval, or nothing where there is none.

    >>> [format_interval(0.4256, 0.4716, "share"), format_interval(-0.01, 0.2, "points"), format_interval(None, None)]
    ['42.6% to 47.2%', '−1.0 to 20.0 points', '']
    """
    if low is None or math.isnan(low):
        return "" if is_undefined(high) else f"at most {format_value(high, unit)}"
    if is_undefined(high):
        return f"at least {format_value(low, unit)}"
    return f"{format_bare(low, unit)} to {format_value(high, unit)}"


def format_bare_interval(low: float | None, high: float | None, unit: Unit) -> str:
    """An interval that follows its figure, and so repeats no unit that is in words."""
    return format_interval(low, high, unit).removesuffix(unit_in_words(unit))


def format_estimate(value: float | None, low: float | None, high: float | None, unit: Unit = "number") -> str:
    """Write a figure followed by its interval.

    >>> format_estimate(0.169, 0.14, 0.2, "points")
    '16.9 points (14.0 to 20.0)'
    """
    interval = "" if is_undefined(value) else format_bare_interval(low, high, unit)
    return format_value(value, unit) + (f" ({interval})" if interval else "")


def format_p(p: float | None) -> str:
    """Write a p-value, without the “p”.

    >>> [format_p(0.0000003), format_p(0.0432), format_p(0.04996), format_p(0.61), format_p(None)]
    ['< 0.001', '0.043', '0.04996', '0.61', 'undefined']
    """
    if p is None or math.isnan(p):
        return UNDEFINED
    if p < 0.001:
        return "< 0.001"
    decimals = 3 if p < 0.1 else 2
    while decimals < _MOST_DECIMALS and p != SIGNIFICANCE_LEVEL and round(p, decimals) == SIGNIFICANCE_LEVEL:
        decimals += 1
    return f"{p:.{decimals}f}"


def p_words(p: float | None) -> str:
    """Such as "p = 0.043" or "p < 0.001"."""
    written = format_p(p)
    return f"p {written}" if written.startswith("<") else f"p = {written}"


def plural(count: float, one: str, many: str | None = None) -> str:
    """A count with its noun.

    >>> [plural(1, "row"), plural(7214, "row"), plural(2, "person", "people")]
    ['1 row', '7,214 rows', '2 people']
    """
    return f"{format_value(count, 'people')} {one if count == 1 else many or one + 's'}"


def people(count: float) -> str:
    return plural(count, "person", "people")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(text: str) -> str:
    """A title or sentence with its first letter in lower case."""
    return text[:1].lower() + text[1:]


def join_words(words: Iterable[str], conjunction: str = "and") -> str:
    """A list as it is written in a sentence.

    >>> join_words(["race", "sex", "age"])
    'race, sex and age'
    """
    items = list(words)
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def name_some(phrases: list[str], rest: str = "more groups") -> str:
    """The first few of a list, and how many it has besides."""
    unnamed = len(phrases) - _MOST_NAMED
    return join_words(phrases if unnamed <= 1 else [*phrases[:_MOST_NAMED], f"{unnamed:,} {rest}"])


def join_sentences(*sentences: str | None) -> str:
    """A paragraph of those that are not empty."""
    return " ".join(filter(None, sentences))

"""Numbers as people write them: decimal commas, thousands separators, percentages and currency signs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdash.arrays import BoolArray, FloatArray
from fairdash.errors import InputError
from fairdash.plan import FileSettings

MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "null", "(null)", "none", "nil", "\\n", "?", ".", "..", "..."}
    | {"-", "--", "---", "–", "—", "exempt", "missing", "unknown", "not available", "not applicable", "(blank)"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "k.a.", "n/d", "n.d."}
)
"""What stands for "no value" in a column of numbers, in lower case. Among groups, "None" and "NA" are names."""

_CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_SAME_CURRENCY = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "kr.": "kr"}
_PLAIN = r"(?i)^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)$"
_READS_BOTH_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_WRITTEN = r"(?i)^[+-]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:{groups}))(?:{mark}\d*)?|{mark}\d+)(?:e[+-]?\d+)?|inf|infinity)$"
_SPACED_GROUPS = r"(?: \d{3})+|(?:'\d{3})+"
# Groups of two are India's lakhs and crores.
_WITH_POINT = _WRITTEN.format(mark=r"\.", groups=_SPACED_GROUPS + r"|(?:,\d{3})+|(?:,\d\d)+,\d{3}")
_WITH_COMMA = _WRITTEN.format(mark=",", groups=_SPACED_GROUPS + r"|(?:\.\d{3})+")
_TIDYING = (
    (r"\p{Zs}+", " "),
    ("[−–]", "-"),
    ("’", "'"),
    ("^'", ""),
    ('^="(.*)"$', r"\1"),
    (r"^([^%]*?) ?%$", r"\1"),
    (rf"^([(+-]?) ?{_CURRENCY} ?", r"\1"),
    (rf" ?{_CURRENCY}(\)?)$", r"\1"),
    (r"^\(([\d., ']+)\)$", r"-\1"),
    (r"^([\d., ']+)-$", r"-\1"),
    (r"^([+-]) ", r"\1"),
)


@dataclass(frozen=True)
class Numbers:
    """A column as numbers, NaN where there is none.

    `is_text` marks cells that are neither a number, nor empty, nor a usual mark for a missing value.
    """

    values: FloatArray
    is_text: BoolArray


class WrittenNumbers:
    """Trimmed texts, sorted by the ways in which each can be read as a number."""

    def __init__(self, texts: pa.Array | Sequence[str]) -> None:
        self._texts = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
        self._bare = self._texts
        self._with_point = _matches(self._texts, _PLAIN)
        self._with_comma = self._with_point & ~_mask(pc.match_substring(self._texts, "."))
        self.is_percentage = np.zeros(len(self._texts), bool)
        # Most cells are plain numbers or plain words, and need none of the slower patterns.
        formatted = ~self._with_point
        formatted[formatted] = _matches(self._texts.filter(formatted), r"^\D{0,6}\p{Nd}\PL*\D{0,6}$|\d[eE][+-]?\d")
        if formatted.any():
            bare = self._texts.filter(formatted)
            bare = pc.if_else(_matches(bare, "[０-９]"), pc.utf8_normalize(bare, "NFKC"), bare)
            self.is_percentage[formatted] = _matches(bare, r"^[^eE]*%$")
            for pattern, replacement in _TIDYING:
                bare = pc.replace_substring_regex(bare, pattern, replacement)
            self._bare = pc.replace_with_mask(self._texts, pa.array(formatted), bare)
            self._with_point[formatted] = _matches(bare, _WITH_POINT)
            self._with_comma[formatted] = _matches(bare, _WITH_COMMA)
        self._both_ways = _matches(self._bare, _READS_BOTH_WAYS)
        self.is_number = self._with_point | self._with_comma
        self.is_percentage &= self.is_number
        self.is_text = ~self.is_number
        self.is_text[self.is_text] = ~is_missing_mark(self._texts.filter(self.is_text))

    def currencies(self) -> dict[str, BoolArray]:
        """Each currency that a number is written in, with its texts."""
        if self._bare is self._texts:
            return {}
        signs = pc.dictionary_encode(pc.struct_field(pc.extract_regex(self._texts, f"(?P<sign>{_CURRENCY})"), 0))
        codes, found = signs.indices.fill_null(-1).to_numpy(), dict[str, BoolArray]()
        for code, sign in enumerate(signs.dictionary.to_pylist()):
            if (texts := (codes == code) & self.is_number).any():
                currency = _SAME_CURRENCY.get(sign, sign)
                found[currency] = texts | found.get(currency, False)
        return found

    def decimal_mark(self) -> Literal[".", ","] | None:
        """The mark that these texts prove, if they prove one and not the other."""
        point, comma = self._proves(".").any(), self._proves(",").any()
        return None if point == comma else "." if point else ","

    def values(self, settings: FileSettings, describe: Callable[[int], str], *, counts: bool = False) -> FloatArray:
        """The numbers, 45% being 0.45. `describe` names the cell of a text that can be read in two ways.

        Among `counts` of people, such a text has only one reading.
        """
        as_comma = self._proves(",")
        if counts:
            as_comma |= self._both_ways & _mask(pc.match_substring(self._bare, "."))
        elif self._both_ways.any() and self._settle_mark(settings, describe) == ",":
            as_comma |= self._both_ways
        digits = pc.if_else(self.is_number, self._bare, None)
        if as_comma.any():
            swapped = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
            digits = pc.if_else(as_comma, swapped, digits)
        if self._bare is not self._texts:
            digits = pc.replace_substring_regex(digits, "[, ']", "")
        if self.is_percentage.any():
            # Moving the point in the text keeps 7% exactly equal to a cut-off typed as 0.07.
            digits = pc.if_else(self.is_percentage, pc.replace_substring_regex(digits, r"([\d.])$", r"\1e-2"), digits)
        return pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False)

    def _proves(self, mark: str) -> BoolArray:
        this, other = (self._with_point, self._with_comma) if mark == "." else (self._with_comma, self._with_point)
        return this & ~other & ~self._both_ways

    def _mark_of_money(self) -> str | None:
        """Money is not written to three decimals, but for a unit price such as $1.125."""
        has_comma = _mask(pc.match_substring(self._bare, ","))[self._both_ways]
        if (currencies := set(self.currencies())) and has_comma.all():
            return "."
        return "," if currencies - {"$", "£"} and not has_comma.any() else None

    def _settle_mark(self, settings: FileSettings, describe: Callable[[int], str]) -> str:
        proven = [mark for mark in ".," if self._proves(mark).any()]
        marks = {*proven, settings.decimal} - {None}
        if len(marks) == 1:
            return str(marks.pop())
        doubtful = self._both_ways
        if not marks and (mark := self._mark_of_money()):
            return mark
        if not marks and settings.delimiter != ";":
            # Where commas are decimal marks, spreadsheets separate cells with semicolons.
            doubtful = doubtful & _mask(pc.match_substring(self._bare, ","))
            if not doubtful.any():
                return "."
        index = int(doubtful.argmax())
        bare = self._bare[index].as_py()
        doubt = f"{describe(index)} could be {bare.replace(',', '.')} or {bare.replace(',', '').replace('.', '')}"
        if marks:
            odd = next(mark for mark in reversed(proven) if mark != settings.decimal)
            raise InputError(
                f"{doubt}, because the decimal marks disagree. {describe(int(self._proves(odd).argmax()))} "
                f"needs “{odd}” as its decimal mark. Correct that cell, or the file setting “decimal”."
            )
        raise InputError(f'{doubt}. Choose the decimal mark with the file setting “decimal”: "." or ",".')


def is_missing_mark(texts: pa.Array) -> BoolArray:
    return _mask(pc.is_in(pc.utf8_lower(texts), pa.array(sorted(MISSING_MARKS), texts.type)))


def typed_number(text: str) -> float | None:
    """A head count or a share as a person types it in a form; None for anything else.

    >>> [typed_number(text) for text in ("60,000", "60%", "0.6", "12,5", "many")]
    [60000.0, 0.6, 0.6, 12.5, None]
    """
    written = WrittenNumbers([text.strip()])
    value = float(written.values(FileSettings(decimal="."), str)[0])
    return value if np.isfinite(value) else None


def _mask(flags: pa.Array) -> BoolArray:
    return flags.to_numpy(zero_copy_only=False, writable=True)


def _matches(texts: pa.Array, pattern: str) -> BoolArray:
    # Compiling the pattern costs more than matching a few texts.
    return _mask(pc.match_substring_regex(texts, pattern)) if len(texts) else np.zeros(0, bool)

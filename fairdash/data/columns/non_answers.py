"""Values that say only that nobody answered, such as "Declined", "-" or 999."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fairdash.data.columns.numbers import MISSING_MARKS
from fairdash.data.columns.values import match_key

SENTINEL = re.compile(r"-?(?:9+[6789]|9{2,}(?:\.9+)?|7{3,}|8{3,}|1111)|-[1789]")

_WORDS_FOR_TELLING = (
    r"answer|respon|repl[iy]|sa(?:y|id)\b|stat(?:e|ed)\b|disclos|specif|declar|report|record|provid|given|avail|appl"
    r"|know|ask|collect|captur|obtain|indicat|determin|identif|ascertain|assign|enter|select|shar|suppl|sure\b|set\b"
    r"|defin|data\b|info|value|comment|consent"
)
# A phrase is a refusal by its grammar: a denial, then a word for telling. "Not Hispanic" has no such word.
_NOT_TOLD = re.compile(
    rf"\b(?:not|no|non|never|\w+n ?t|cannot|unable|without|rather not)\b"
    r"(?: (?:to|be|self|wish|want|wishes|like|yet))* "
    rf"(?:{_WORDS_FOR_TELLING})(?!\w* (?:as|with)\b)"
    rf"|\b(?:un|non)(?:{_WORDS_FOR_TELLING})\w*$"
    r"|^(?:i |patient |applicant )?(?:declin|refus|withh[eo]ld|prefers? (?:to )?not|opt(?:ed)? out|skip)"
    r"|^(?:unknown|missing|redacted|suppressed|blank|empty|confidential)(?: |$)|\b(?:or|other) (?:unknown|missing)$"
    r"|^(?:unk|dk|dnd|dna|pnts|pns|nr|n k|n r|n s|tbd|tbc)$"
    r"|keine angabe|ohne angabe|unbekannt|onbekend|inconnu|non renseign|non précis|sans réponse|ne sait pas|desconocid"
    r"|no contesta|no sabe|sin dato|sin respuesta|prefiero no|não inform|non dichiarat|sconosciut"
)
_MAY_BE_GROUPS = {"none", "na", "nil", "exempt"}
"""Marks of a missing number that can be real groups: no religion, Namibia, exempt staff."""
_WOMEN = {"f", "w", "female", "females", "woman", "women"}
_MEN = {"m", "male", "males", "man", "men"}
_OTHER_GENDER = re.compile(
    r"binary|trans|gender|inter|divers|other|another|queer|spirit|describe|joint|both|^(?:x|d|o|nb)$"
)


def is_mark(text: str) -> bool:
    """Whether a cell is a usual stand-in for no value, in a column of any kind."""
    key = match_key(text)
    return key in MISSING_MARKS - _MAY_BE_GROUPS or bool(SENTINEL.fullmatch(key))


def looks_like_no_answer(text: str) -> bool:
    """Whether the text alone shows it.

    >>> [looks_like_no_answer(text) for text in ("I don't wish to say", "**", "Not Hispanic", "None")]
    [True, True, False, False]
    """
    key = match_key(text)
    words = " ".join(re.findall(r"\w+", key.replace("_", " ")))
    if SENTINEL.fullmatch(key):
        return len(key) >= 3
    is_punctuation = re.fullmatch(r"[-–—.?*_/#()\[\] ]+", key)
    return bool(is_punctuation or is_mark(text) or _NOT_TOLD.search(words))


def non_answers_among(labels: Sequence[str]) -> list[int]:
    """Which of an attribute's groups look like no answer, from their texts and from the other groups beside them."""
    found = {index for index, label in enumerate(labels) if looks_like_no_answer(label)}
    keys = [match_key(label) for label in labels]
    if _is_of_sexes(keys):
        found |= {index for index, key in enumerate(keys) if key in {*_MAY_BE_GROUPS, "u", "n"} or key.isdigit()}
    codes = {index: int(key) for index, key in enumerate(keys) if re.fullmatch(r"-?\d+", key)}
    ordinary = [code for code in codes.values() if not SENTINEL.fullmatch(str(code))]
    if len(ordinary) >= 2 and min(ordinary) >= 0:
        odd = {index for index, code in codes.items() if code < 0 or code > 2 * max(ordinary)}
        found = (found - set(codes)) | odd
    return sorted(found)


def not_genders_among(labels: Sequence[str]) -> list[int]:
    """In a column of women and men, the values that name no gender, whatever their wording or language."""
    keys = [match_key(label) for label in labels]
    if not _is_of_sexes(keys):
        return []
    return [index for index, key in enumerate(keys) if key not in _WOMEN | _MEN and not _OTHER_GENDER.search(key)]


def _is_of_sexes(keys: Sequence[str]) -> bool:
    return bool(_WOMEN & set(keys) and _MEN & set(keys))

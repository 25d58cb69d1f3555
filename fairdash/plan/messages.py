"""Why a plan was refused, in plain words. Its keys are named only to someone who is editing the file."""

import difflib
import reprlib
from collections.abc import Sequence
from typing import Any

from fairdash.errors import InputError
from fairdash.formatting import join_words, mid_sentence
from fairdash.plan.section import PlanSection

UNANSWERED = {
    "protected": "Choose at least one protected attribute.",
    "positive_is": "Say whether a positive decision is favourable or adverse for the person.",
}

_MOST_PROBLEMS = 3
# A key that is not here reads well enough with spaces for its underscores.
_WORDS = {
    "protected": "protected attributes",
    "positive_is": "meaning of a positive decision",
    "positive_when": "side of the cutoff that is positive",
    "positive": "positive values",
    "negative": "negative values",
    "categorical": "columns read as categories",
    "min_group_size": "size under which a group is small",
    "bands": "band edges",
    "reference": "reference group",
    "unknown": "values that mean unknown",
    "influences": "influenced features",
    "suppress_below": "privacy threshold",
    "header_row": "line of the column names",
    "header_rows": "number of lines of column names",
    "decimal": "decimal mark",
    "min": "lowest allowed value",
    "max": "highest allowed value",
    "metric": "measure",
    "hfm": "HFM settings",
    "local_law_144": "Local Law 144 tables",
    "exclude_under_2_percent": "choice to leave out categories under 2%",
    "strategic": "strategic minimax settings",
    "repair": "search for alternatives",
    "stand_in": "choice of a stand-in",
    "by": "columns",
    "on": "matching columns",
    "on_in_file": "further file's matching columns",
    "from": "start",
    "to": "end",
    "change_on": "date of the change",
    "sha256": "SHA-256",
}
_KEYED_BY_NAME = {"attributes", "stratum_names", "columns", "filter", "missing", "names", "notes", "population"}
_KEYED_BY_NAME |= {"probabilities", "tolerances", "reach", "scope", "when", "groups"}
_KEYED_TWICE = {"stratum_names", "reach", "groups"}
_EXPECTED = {
    "float": "a number",
    "finite": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "text",
    "date": "a date, written as 2024-06-30",
    "tuple": "a list",
    "dict": "a group of settings",
    "model": "a group of settings",
}
_BOUNDS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}

Location = Sequence[str | int]


class PlanError(InputError):
    """Says what is wrong in the words of the dashboard."""

    def __init__(self, problems: Sequence[Any]) -> None:
        self._problems = problems[:_MOST_PROBLEMS]
        super().__init__(" ".join(map(_explain, self._problems)))

    def for_a_file(self) -> InputError:
        """The same, with the key to look for after each fault."""
        return InputError(" ".join(_explain(problem) + _where_in_file(problem) for problem in self._problems))


def _explain(problem: Any) -> str:
    kind, location = problem["type"], problem["loc"]
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    if kind == "extra_forbidden":
        return _unknown_key(location)
    if kind == "missing":
        return UNANSWERED.get(location[0], f"The plan needs {setting_in_words(location)}.")
    value = problem["input"]
    shown = f"“{value[:60]}”" if isinstance(value, str) else reprlib.repr(value)
    return f"{shown} will not do for {setting_in_words(location)}: {_requirement(problem)}."


def _unknown_key(location: Location) -> str:
    name, opening = str(location[-1]), f"The plan has an unknown key {_as_written(location)}."
    known = {
        field.alias or key for section in PlanSection.__subclasses__() for key, field in section.model_fields.items()
    }
    if name in known:
        return f"{opening} In TOML, top-level keys go above the first [section]."
    close = difflib.get_close_matches(name, sorted(known), n=1)
    return opening + (f" Did you mean “{close[0]}”?" if close else "")


def _requirement(problem: Any) -> str:
    context = problem.get("ctx", {})
    if bounds := [f"{words} {context[key]:,.12g}" for key, words in _BOUNDS.items() if key in context]:
        return f"it must be {join_words(bounds)}"
    if problem["type"] == "literal_error":
        return f"it must be {context['expected']}"
    expected = _EXPECTED.get(problem["type"].partition("_")[0])
    if expected and not problem["type"].endswith(("too_short", "too_long")):
        return f"it must be {expected}"
    return mid_sentence(problem["msg"].replace("String", "It").replace("Input", "It"))


def setting_in_words(location: Location) -> str:
    """Such as: entry 1 of the band edges of “age”."""
    phrases, names_to_come = list[str](), 0
    for part in location:
        if isinstance(part, int):
            phrases.append(f"entry {part + 1}")
        elif names_to_come:
            phrases.append(f"“{part}”")
            names_to_come -= 1
        elif _is_key(part):
            names_to_come = (part in _KEYED_BY_NAME) + (part in _KEYED_TWICE)
            if part != "attributes" or len(location) == 1 or phrases:
                phrases.append(f"the {_WORDS.get(part, part.replace('_', ' '))}")
    return " of ".join(reversed(phrases))


def _is_key(part: str) -> bool:
    """Pydantic also puts the names of the types that it tried in a location."""
    return part.isidentifier() and part.islower() and part not in ("float", "date", "str", "int")


def _as_written(location: Location) -> str:
    *sections, key = [part for part in location if isinstance(part, str) and "[" not in part]
    return f"“{key}”" + (f" under [{'.'.join(sections)}]" if sections else "")


def _where_in_file(problem: Any) -> str:
    if problem["type"] == "extra_forbidden" or not problem["loc"]:
        return ""
    return f" In the plan file, that is {_as_written(problem['loc'])}."

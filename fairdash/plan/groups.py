"""What sentences call a group of people."""

from __future__ import annotations

import re

from fairdash.formatting import CROSS, join_words
from fairdash.plan.model import Plan
from fairdash.plan.wording import words

# A column is about the row's own person only if its name says nothing else: "victim_race" is not.
_FAMILIAR = {"sex": "sex", "gender": "sex", "race": "race", "ethnicity": "race", "ethnic": "race", "age": "age"}
_SAYS_NOTHING = {"applicant", "band", "cat", "category", "derived", "group", "origin"}
_WOMEN, _MEN = ("women", "female"), ("men", "male")
_SEXES = dict.fromkeys(("f", "female", "woman", "women"), _WOMEN) | dict.fromkeys(("m", "male", "man", "men"), _MEN)
_NO_ADJECTIVES = "other|not|no|non|yes|true|false|more|unknown|all|total|joint|race|races|only"
_ADJECTIVE = re.compile(rf"(?!.*\b(?:{_NO_ADJECTIVES})\b(?!-))[a-z][a-z -]{{2,}}", re.I)
_AGES = re.compile(
    r"(?:under |over |less than |greater than )?\d+(?:\+| (?:and|or) (?:over|more|older)| ?(?:-|–|to|to under) ?\d+)?",
    re.I,
)
_PROPER_NAME = re.compile(r"(?!(?:Yes|True|False)$)[A-Z][a-z]{2,}(?:[ -][A-Z][a-z]+)*")
_PERSONS = re.compile(r"(?:people|children|men|staff|ants|ients|dents|ees|[eo]rs|ates|ists)$")


def people_in(plan: Plan, attribute: str, group: str) -> str:
    """A group as the subject of a sentence, naturally where the attribute is a familiar one.

    >>> plan = Plan(protected=["race", "sex", "region"], positive_is="adverse", wording={"subject": "lending"})
    >>> [people_in(plan, "race × sex", "Black × F"), people_in(plan, "region", "North")]
    ['Black female applicants', 'applicants whose region is North']
    """
    names, labels = attribute.split(CROSS), group.split(CROSS)
    if attribute in plan.protected or len(names) != len(labels):
        names, labels = [attribute], [group]
    noun = words(plan).members
    before: list[str] = []
    after: list[str] = []
    sex = None
    for name, label in zip(names, labels, strict=True):
        plain = plan.wording.names.get(name) or name
        kind = _familiar_kind(plain) if _PERSONS.search(noun) else None
        if kind == "sex" and label.casefold() in _SEXES and sex is None:
            sex = _SEXES[label.casefold()]
        elif kind == "race" and _ADJECTIVE.fullmatch(label):
            before.append(label)
        elif kind == "age" and _AGES.fullmatch(label):
            after.insert(0, f"aged {label.casefold()}")
        else:
            value = label if _PROPER_NAME.fullmatch(label) else f"“{label}”"
            after.append(f"whose {plain.lower() if plain.istitle() else plain} is {value}")
    if sex:
        noun = sex[0] if noun == "people" else f"{sex[1]} {noun}"
    return " ".join([*before, noun, join_words(after)]).strip()


def _familiar_kind(name: str) -> str | None:
    kinds = {_FAMILIAR.get(word) for word in re.findall(r"[^\W_]+", name.casefold()) if word not in _SAYS_NOTHING}
    return kinds.pop() if len(kinds) == 1 else None

"""A first guess at each column's role, from its name and contents, for the auditor to confirm."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.columns.non_answers import non_answers_among
from fairdash.data.columns.values import cell_key, wrong_guesses
from fairdash.data.estimated.suggestions import suggest_names, suggest_place, suggest_probabilities
from fairdash.data.suggesting import hmda
from fairdash.data.suggesting.choices import distinct_values, holds_numbers
from fairdash.data.table import Table

_KINDS_OF_ATTRIBUTE = (
    "race racial",
    "ethnicity ethnic",
    "sex gender",
    "age",
    "religion faith",
    "disability disabled",
    "nationality citizenship",
    "orientation",
    "veteran",
    "caste",
)
_SCORE = "score probability prob proba rating risk"
_DECISION = (
    "decision action approved admit admitted hired selected accepted rejected denied deny flagged prediction predicted "
    "pred callback shortlisted promoted"
)
_OUTCOME = "outcome label target actual truth true recid recidivism default defaulted repaid reoffended"
_COUNT = "count freq frequency"
_TOTAL = "total number of n applicants applications applied candidates people students employees"
_IDENTIFIER = "id uid uuid identifier name rownames index email phone ssn lei"
_CODE = "code type category status purpose tract zip postcode msa region"
_ADVERSE = (
    "risk recid recidivism default defaulted fraud flag flagged denied deny rejected reject refused declined reoffended"
)
_FAVOURABLE = (
    "approved approve admit admitted hired hire selected accepted accept granted repaid offer shortlisted pass "
    "callback promoted"
)
_PAY = "salary pay wage wages earnings compensation bonus"
_PRICE = "price premium apr spread markup fee"
_AFTERWARDS = re.compile(
    r"\b(denial|rejection|decline|disposition|termination|origination|funded|funding|enrolled|disbursed|onboarding|purchaser)\b"
    r"|\b(hire|start|closing|decision|offer|approval) (date|amount|salary)\b|\b(starting|offered) (salary|pay|rate)\b"
    r"|\b(approved|granted) (amount|limit|rate)\b|\b(after|post) (hire|decision|approval)\b"
)
_NOTHING = {"", "na", "n/a", "nan", "null", "none", "not applicable", "-", "."}
_ROWS_EXAMINED = 20_000
_MOST_ROWS_OF_COUNTS = 200
_MOST_CLASSES = 10
_MOST_FEATURES = 30
_MOST_FEATURE_LEVELS = 200


def _spelt_out(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _words(name: str) -> set[str]:
    return set(_spelt_out(name).split())


def _mentions(name: str, vocabulary: str) -> bool:
    return bool(_words(name) & set(vocabulary.split()))


def _evenly_sampled(table: Table) -> Table:
    """Evenly spaced rows, which are enough to guess from."""
    step = len(table) // _ROWS_EXAMINED
    return table if step < 2 else Table(table.frame.iloc[::step], table.name, detected=table.detected)


def suggest_plan(table: Table) -> dict[str, Any]:
    """Plan keys for a table. What cannot be guessed, such as whether a decision is favourable, is left out."""
    if hmda.is_hmda(table):
        return hmda.set_up(table)
    if count_table := _suggest_count_table(table):
        return count_table
    sample = _evenly_sampled(table)
    variety = {name: len(set(sample.levels(name).labels) - {""}) for name in table.columns}
    probabilities = suggest_probabilities(sample)
    free = [name for name in table.columns if variety[name] > 1 and name not in probabilities.values()]

    def take(vocabulary: str, fewest: int = 2, most: float = np.inf, numeric: bool = False) -> str | None:
        named = [name for name in free if _mentions(name, vocabulary) and fewest <= variety[name] <= most]
        named = [name for name in named if not numeric or sample.is_numeric(name)]
        if not named:
            return None
        # The plainest name wins: "age" over "age_cat", "derived_race" over "applicant_race-1".
        chosen = min(named, key=lambda name: (len(re.findall(r"[^\W_]+", name)), len(_words(name))))
        free.remove(chosen)
        return chosen

    protected = [name for kind in _KINDS_OF_ATTRIBUTE if (name := take(kind, most=120))]
    keys: dict[str, Any] = {"protected": protected}
    if settings := {name: own for name in protected if (own := suggest_attribute(table, name))}:
        keys["attributes"] = settings
    if probabilities and "race" not in table.columns and not any(_mentions(name, "race racial") for name in protected):
        protected.insert(0, "race")
        place = {"place": column} if (column := suggest_place(table)) else {}
        keys["attributes"] = {"race": {"probabilities": probabilities} | place} | settings
    free = [name for name in free if not _mentions(name, "type reason id")]
    if score := take("score", 3, numeric=True) or take(_SCORE, 3, numeric=True):
        keys["score"] = {"column": score} | suggest_cutoff(sample, score)
    for role, vocabulary in (("decision", _DECISION), ("outcome", _OUTCOME)):
        if column := take(vocabulary, most=10 if role == "decision" else 6):
            keys[role] = suggest_label(table, column, role)
    if count := next((name for name in free if name.casefold() in _COUNT.split() and sample.is_numeric(name)), None):
        keys["count"] = count
    if direction := suggest_direction(keys):
        keys["positive_is"] = direction
    features = suggest_features(sample, keys)
    if codes := [name for name in features if _mentions(name, _CODE) and sample.is_numeric(name)]:
        keys["categorical"] = codes
    return keys | {"features": features}


def _suggest_count_table(table: Table) -> dict[str, Any] | None:
    """For a short table of groups in which one column counts people, and every other number is a part of it."""
    if len(table) > _MOST_ROWS_OF_COUNTS:
        return None
    numbers = {name: _as_numbers(table, name) for name in table.columns if table.is_numeric(name)}
    labels = [name for name in table.columns if name not in numbers]
    total = next((name for name in numbers if _words(name) and _words(name) <= set(_TOTAL.split())), None)
    if total is None or not labels or any(_mentions(name, _IDENTIFIER) for name in table.columns):
        return None
    parts = [
        name
        for name, counts in numbers.items()
        if name != total and not (counts > numbers[total]).any() and not (counts % 1 > 0).any()
    ]
    if not parts or table.frame[labels].duplicated().any():
        return None
    decided = [name for name in parts if _mentions(name, f"{_DECISION} {_FAVOURABLE} checked searched")]
    positive = min(decided, key=len) if decided else parts[-1]
    protected = [name for name in labels if _mentions(name, " ".join(_KINDS_OF_ATTRIBUTE))] or labels[:1]
    keys = {"protected": protected, "decision": {"counts": {"positive": positive, "total": total}}}
    direction = suggest_direction({"decision": {"column": positive}})
    return keys | ({"positive_is": direction} if direction else {})


def suggest_for_subject(table: Table, keys: dict[str, Any]) -> dict[str, Any]:
    """Keys that follow from a newly chosen subject, None removing one. Nothing that the auditor chose is replaced."""
    subject = keys.get("wording", {}).get("subject")
    if hmda.is_hmda(table):
        wanted, other = (hmda.prices, hmda.denials) if subject == "prices" else (hmda.denials, hmda.prices)
        is_untouched = all(_columns_of(key, keys.get(key)) == _columns_of(key, v) for key, v in other(table).items())
        return wanted(table) if is_untouched and "rate_spread" in table.columns else {}
    if subject == "prices" and not keys.get("score") and not keys.get("decision"):
        for vocabulary, direction in ((_PAY, "favourable"), (_PRICE, "adverse")):
            amounts = [name for name in table.columns if _mentions(name, vocabulary) and table.is_numeric(name)]
            if amounts:
                column = min(amounts, key=len)
                features = [name for name in keys.get("features", ()) if name != column]
                return {"score": {"column": column}, "positive_is": direction, "features": features}
    if subject == "hiring" and keys.get("score") and not keys.get("decision") and "positive_is" not in keys:
        return {"positive_is": "favourable"}
    return {}


def _columns_of(key: str, setting: dict[str, Any] | None) -> list[str]:
    if not setting:
        return []
    if key == "filter":
        return list(setting)
    return [setting["column"]] if "column" in setting else []


def suggest_cutoff(table: Table, column: str) -> dict[str, float]:
    """A probability is usually cut at one half; any other cutoff is the auditor's to give."""
    scores = table.numbers_or_nan(column)
    scores = scores[np.isfinite(scores)]
    return {"cutoff": 0.5} if len(scores) and 0 <= scores.min() < 0.5 <= scores.max() <= 1 else {}


def suggest_attribute(table: Table, column: str) -> dict[str, Any]:
    """Its non-answers, and names for groups that are only "yes" and "no", which would say nothing in a sentence."""
    values = distinct_values(table, column)
    unknown = [values[index] for index in non_answers_among(values)]
    answers = {value: cell_key(value) for value in values if value not in unknown}
    is_yes_or_no = set(answers.values()) == {"0", "1"} and all(value.isalpha() for value in answers)
    names = {value: column if key == "1" else f"not {column}" for value, key in answers.items() if is_yes_or_no}
    return {key: setting for key, setting in {"unknown": unknown, "names": names}.items() if setting}


def suggest_positive(table: Table, column: str) -> list[str]:
    values = distinct_values(table, column)
    if {cell_key(value) for value in values} <= {"0", "1", "na", "n/a", "?"}:
        return [value for value in values if cell_key(value) == "1"]
    plain = [value for value in values if not _mentions(value, "no not non")]
    favourable = [value for value in plain if _mentions(value, _FAVOURABLE)]
    return favourable or [value for value in plain if _mentions(value, _ADVERSE)]


def suggest_label(table: Table, column: str, role: str) -> dict[str, Any]:
    """The settings of a decision or an outcome. An outcome that is a number with many values is an amount."""
    if role == "outcome" and holds_numbers(table, column) and len(table.levels(column).labels) > _MOST_CLASSES:
        return {"column": column, "kind": "numeric"}
    return {"column": column, "positive": suggest_positive(table, column)}


def suggest_direction(keys: dict[str, Any]) -> str | None:
    """Whether the positive decision is favourable, from the names of its values and its column."""
    for role in ("decision", "outcome", "score"):
        spec = keys.get(role) or {}
        positive = list(spec.get("positive", ()))
        means_no = bool(positive) and all(cell_key(str(value)) == "0" for value in positive)
        means_no |= spec.get("positive_when", ">=") in ("<", "<=")
        for name in (*map(str, positive), spec.get("column", "")):
            if _mentions(name, _ADVERSE) != _mentions(name, _FAVOURABLE):
                is_turned = means_no != _mentions(name, "no not non")
                return "adverse" if _mentions(name, _ADVERSE) != is_turned else "favourable"
    if not keys.get("decision") and (column := (keys.get("score") or {}).get("column", "")):
        return "favourable" if _mentions(column, _PAY) else "adverse" if _mentions(column, _PRICE) else None
    return None


def suggest_features(table: Table, keys: dict[str, Any]) -> list[str]:
    """Columns that could be inputs or controls: no identifier, restatement of a role, or result of the decision."""
    if keys.get("count") or (keys.get("decision") or {}).get("counts"):
        return []
    if hmda.is_hmda(table):
        return [name for name in hmda.set_up(table).get("features", ()) if name not in _measured(table, keys)]
    afterwards, table = recorded_afterwards(table, keys), _evenly_sampled(table)
    measured = _measured(table, keys)
    taken = [name for name in (*keys.get("protected", ()), *measured) if name in table.columns]
    design = [keys.get(key) for key in ("cluster", "weight", "identifier")]
    names = [column for key, column in suggest_names(table).items() if key in ("surname", "first_name")]
    ruled_out = {*taken, *design, *afterwards, *names, *suggest_probabilities(table).values()}
    names_of_other_roles = " ".join(
        (*_KINDS_OF_ATTRIBUTE, _IDENTIFIER, "denial reason decision outcome prediction predicted")
    )
    features: list[str] = []
    for name in table.columns:
        if name in ruled_out or _mentions(name, names_of_other_roles) or not _could_be_input(table, name):
            continue
        if any(_restates(table, name, other) for other in taken):
            continue
        if any(_words(other) < _words(name) and len(_words(other)) > 1 for other in measured):
            continue
        if not any(table.frame[name].equals(table.frame[other]) for other in features):
            features.append(name)
        if len(features) == _MOST_FEATURES:
            break
    return features


def recorded_afterwards(table: Table, keys: dict[str, Any]) -> list[str]:
    """Columns that seem to follow from the decision, by name or by being empty on one side of it.

    Holding one equal would explain the decision by its own result, and so hide a gap.
    """
    known = hmda.set_by_the_decision(table)
    table = _evenly_sampled(table)
    measured = _measured(table, keys)
    sides = [table.levels(name).codes for name in measured if len(table.levels(name).labels) <= 20]
    score = keys.get("score") or {}
    if score.get("cutoff") is not None and score["column"] in table.columns:
        sides.append(np.where(_as_numbers(table, score["column"]) >= score["cutoff"], 1, 0))

    def follows(name: str) -> bool:
        is_named_so = name in known or _AFTERWARDS.search(_spelt_out(name)) is not None
        return is_named_so or any(_is_empty_on_one_side(table, name, side) for side in sides)

    return [name for name in table.columns if name not in measured and follows(name)]


def _measured(table: Table, keys: dict[str, Any]) -> list[str]:
    roles = [keys.get(role) or {} for role in ("score", "decision", "outcome")]
    roles += [*keys.get("other_scores", ()), *keys.get("other_outcomes", ()), *keys.get("stages", ())]
    return [role["column"] for role in roles if role.get("column") in table.columns]


def _could_be_input(table: Table, name: str) -> bool:
    labels = set(table.levels(name).labels) - {""}
    if len(labels) < 2:
        return False
    if not table.is_numeric(name) or _mentions(name, _CODE):
        return len(labels) <= min(_MOST_FEATURE_LEVELS, max(len(table) / 2, 2))
    numbers = _as_numbers(table, name)
    counts_rows = len(labels) == len(table) > 10 and (numbers % 1 == 0).all() and (np.diff(numbers) > 0).all()
    return not counts_rows


def _as_numbers(table: Table, name: str) -> FloatArray:
    numbers = table.numbers_or_nan(name)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _restates(table: Table, name: str, other: str) -> bool:
    """Whether one column all but determines the other: a copy, a rescaling, or bands such as Low, Medium and High."""
    if table.is_numeric(name) and table.is_numeric(other):
        pair = pd.DataFrame({"a": _as_numbers(table, name), "b": _as_numbers(table, other)}).dropna()
        if (pair.nunique() > 1).all() and abs(pair.corr(method="spearman").iloc[0, 1]) > 0.98:
            return True
    return _determines(table, name, other) or _determines(table, other, name)


def _is_empty_on_one_side(table: Table, name: str, sides: IntArray) -> bool:
    """As an interest rate is for refused loans, or a reason for refusal is for those that were made."""
    levels = table.levels(name)
    if not table.is_numeric(name):
        empty = np.array([label.casefold() in _NOTHING for label in levels.labels], dtype=bool)[levels.codes]
    else:
        # A zero among many amounts means none. Among a few codes it is a value like any other.
        numbers = _as_numbers(table, name)
        empty = np.isnan(numbers) | ((numbers == 0) & (len(levels.labels) > _MOST_CLASSES))
    by_side = pd.Series(empty).groupby(sides).agg(["mean", "size"])
    share_empty = by_side.loc[by_side["size"] >= 20, "mean"]
    return bool(share_empty.max() > 0.98 and share_empty.min() < 0.5)


def _determines(table: Table, known: str, guessed: str) -> bool:
    by, target = table.levels(known).codes, table.levels(guessed).codes
    if len(table.levels(known).labels) > len(table) / 5:
        if not table.is_numeric(known) or len(table.levels(guessed).labels) > 20:
            return False
        # Bands of a number with many values: in order of the number, the band seldom changes.
        in_order = target[np.argsort(_as_numbers(table, known), kind="stable")]
        by_chance = len(table) * (1 - ((np.bincount(target) / len(table)) ** 2).sum())
        return bool(np.count_nonzero(np.diff(in_order)) < 0.02 * by_chance)
    wrong_by_commonest = len(table) - np.bincount(target).max()
    return bool(wrong_guesses(by, target) < 0.02 * wrong_by_commonest)

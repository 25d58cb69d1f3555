"""The public layout of mortgage applications under the US Home Mortgage Disclosure Act, from 2018 on.

Codes follow the Consumer Financial Protection Bureau's list of public loan-level fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairdash.data.suggesting.choices import distinct_values
from fairdash.data.table import Table
from fairdash.formatting import CROSS

ACTION = "action_taken"
_JOINT = "Joint"
"""The label for two applicants who differ in race, ethnicity or sex, which is nobody's own group."""
_NOT_HISPANIC = "Not Hispanic or Latino"
_SIGNATURE = (ACTION, "derived_race", "derived_ethnicity", "derived_sex")
_ATTRIBUTES = {
    "derived_race": ("White", ["Race Not Available", "Free Form Text Only"]),
    "derived_ethnicity": (_NOT_HISPANIC, ["Ethnicity Not Available", "Free Form Text Only"]),
    "derived_sex": ("Male", ["Sex Not Available", _JOINT]),
    "applicant_age": (None, ["8888", "9999"]),
}
"""Each attribute's usual reference group, and its non-answers."""
_CODES = {
    ACTION: {
        "1": "Loan originated",
        "2": "Approved but not accepted",
        "3": "Denied",
        "4": "Withdrawn",
        "5": "Closed as incomplete",
        "6": "Purchased loan",
        "7": "Preapproval denied",
        "8": "Preapproval approved but not accepted",
    },
    "loan_type": {"1": "Conventional", "2": "FHA", "3": "VA", "4": "USDA"},
    "loan_purpose": {
        "1": "Home purchase",
        "2": "Home improvement",
        "31": "Refinancing",
        "32": "Cash-out refinancing",
        "4": "Other purpose",
        "5": "Not applicable",
    },
    "lien_status": {"1": "First lien", "2": "Subordinate lien"},
    "occupancy_type": {"1": "Principal residence", "2": "Second residence", "3": "Investment property"},
    "construction_method": {"1": "Site-built", "2": "Manufactured home"},
    "open-end_line_of_credit": {"1": "Line of credit", "2": "Closed-end loan", "1111": "Exempt"},
    "open_end_line_of_credit": {"1": "Line of credit", "2": "Closed-end loan", "1111": "Exempt"},
    "conforming_loan_limit": {"C": "Conforming", "NC": "Nonconforming", "U": "Undetermined"},
}
# The Bureau's data browser and its yearly snapshot spell some columns differently.
_AMOUNTS = (
    "income",
    "loan_amount",
    "loan_to_value_ratio",
    "combined_loan_to_value_ratio",
    "property_value",
    "loan_term",
)
_OTHER_PRODUCTS = {
    "lines of credit": ("open-end_line_of_credit", "open_end_line_of_credit"),
    "business loans": ("business_or_commercial_purpose",),
    "reverse mortgages": ("reverse_mortgage",),
}
"""Each with the columns in which 1 marks it."""
_DWELLING = "derived_dwelling_category"
_RACE_AND_ETHNICITY = "race and ethnicity"
# The debt ratio is published as a number from 36 to 49, and in bands outside that.
_CATEGORIES = ("debt_to_income_ratio", "loan_type", "loan_purpose", "lien_status", "occupancy_type")
_PLAIN_NAMES = {
    "derived_race": "race",
    "derived_ethnicity": "ethnicity",
    "derived_sex": "sex",
    "applicant_age": "age",
    ACTION: "action taken",
    "rate_spread": "rate spread",
    "loan_amount": "loan amount",
    "loan_to_value_ratio": "loan-to-value ratio",
    "combined_loan_to_value_ratio": "loan-to-value ratio",
    "income": "income in thousands",
    "debt_to_income_ratio": "debt-to-income ratio",
    "property_value": "property value",
    "loan_term": "loan term",
    "loan_type": "loan type",
    "loan_purpose": "loan purpose",
    "lien_status": "lien status",
    "occupancy_type": "occupancy",
}
_SET_BY_THE_DECISION = (
    "action_taken purchaser_type interest_rate rate_spread hoepa_status total_loan_costs total_points_and_fees "
    "origination_charges discount_points lender_credits initially_payable_to_institution denial_reason"
)
NOTICE = (
    "This is the public HMDA layout, so its codes, non-answers and usual reference groups are filled in. "
    "Income is in thousands of dollars."
)


def is_hmda(table: Table) -> bool:
    """Whether the file has the layout's columns, and its decisions are still in the layout's codes."""
    if not set(_SIGNATURE) <= set(table.columns):
        return False
    return set(distinct_values(table, ACTION)) <= set(_CODES[ACTION])


def groups_of_couples(table: Table, attributes: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Among the groups of an attribute, or of several crossed. In any other layout, "Joint" is a name like another."""
    if not set(attributes) & {*_ATTRIBUTES, _RACE_AND_ETHNICITY} or not is_hmda(table):
        return []
    return [label for label in labels if _JOINT in label.split(CROSS)]


def unit_of(table: Table, column: str) -> str | None:
    return "thousands of dollars" if column == "income" and is_hmda(table) else None


def other_products(table: Table) -> dict[str, tuple[str, list[str]]]:
    """What the file holds besides home mortgages, each with the column and the values that mark it."""
    found = {
        product: (name, ["1"]) for product, names in _OTHER_PRODUCTS.items() for name in names if name in table.columns
    }
    if multifamily := [value for value in distinct_values(table, _DWELLING) if value.startswith("Multifamily")]:
        found["multifamily loans"] = (_DWELLING, multifamily)
    return found


def against_non_hispanic_white(table: Table, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Keys that put race and ethnicity together, as examiners do; none where that does not apply or is done."""
    race, ethnicity, reference = "derived_race", "derived_ethnicity", "Non-Hispanic White"
    if not is_hmda(table) or _RACE_AND_ETHNICITY in keys.get("columns", {}) or not _present(table, race, ["White"]):
        return {}
    rules: list[dict[str, Any]] = [
        {"when": {ethnicity: _present(table, ethnicity, ["Hispanic or Latino"])}, "then": "Hispanic or Latino"},
        {"when": {race: ["White"], ethnicity: _present(table, ethnicity, [_NOT_HISPANIC])}, "then": reference},
        {"when": {race: _present(table, race, ["White", _JOINT, *_ATTRIBUTES[race][1]])}, "then": ""},
    ]
    if not all(rules[1]["when"].values()):
        return {}
    return {
        "columns": {_RACE_AND_ETHNICITY: {"from": race, "rules": [r for r in rules if all(r["when"].values())]}},
        "protected": [_RACE_AND_ETHNICITY, *keys.get("protected", ())],
        "attributes": {_RACE_AND_ETHNICITY: {"reference": reference}},
    }


def code_names(table: Table, column: str) -> dict[str, str]:
    """What the codes in a column mean; nothing for another layout."""
    codes = _CODES.get(column, {}) if is_hmda(table) else {}
    return {code: codes[code] for code in _present(table, column, codes)}


def set_by_the_decision(table: Table) -> list[str]:
    columns = table.columns if is_hmda(table) else ()
    return [column for column in columns if column.startswith(tuple(_SET_BY_THE_DECISION.split()))]


def set_up(table: Table) -> dict[str, Any]:
    """Plan keys for a review of denials."""
    protected = _varying(table, _ATTRIBUTES)
    attributes: dict[str, dict[str, Any]] = {name: {} for name in protected}
    for name in protected:
        reference, non_answers = _ATTRIBUTES[name]
        if reference in distinct_values(table, name):
            attributes[name]["reference"] = reference
        if unknown := _present(table, name, non_answers):
            attributes[name]["unknown"] = unknown
    features = _varying(table, (*_AMOUNTS, *_CATEGORIES))
    # Smaller lenders need not report some fields, and write "Exempt" in them.
    missing = {
        name: [mark for mark in ("NA", "Exempt") if mark in table.levels(name).labels]
        for name in (*features, *_varying(table, ["rate_spread"]))
    }
    keys = {
        "protected": protected,
        "attributes": {name: settings for name, settings in attributes.items() if settings},
        "positive_is": "adverse",
        "features": features,
        "categorical": [name for name in features if name in _CATEGORIES],
        "missing": {name: marks for name, marks in missing.items() if marks},
        "wording": {"subject": "lending", "names": {c: n for c, n in _PLAIN_NAMES.items() if c in table.columns}},
    }
    return {key: value for key, value in (keys | denials(table)).items() if value}


def denials(table: Table) -> dict[str, Any]:
    """Denials among decided applications. Withdrawn, incomplete, purchased and preapproval rows are neither."""
    decision = {
        "column": ACTION,
        "positive": ["3"],
        "negative": _present(table, ACTION, ["1", "2"]),
        "names": code_names(table, ACTION),
    }
    return {"decision": decision, "score": None, "filter": None}


def prices(table: Table) -> dict[str, Any]:
    """The spread over the average prime offer rate, among loans that were made."""
    score = {"column": "rate_spread", "unit": "points of interest"}
    return {"decision": None, "score": score, "filter": {ACTION: ["1"]}}


def _present(table: Table, column: str, values: Iterable[str]) -> list[str]:
    held = distinct_values(table, column)
    return [value for value in values if value in held]


def _varying(table: Table, columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name in table.columns and len(set(table.levels(name).labels) - {""}) > 1]

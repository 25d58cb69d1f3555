"""Well-known audits, what each needs beyond the guessed set-up, and what its brief must say on its first page."""

import io
from dataclasses import dataclass

from pypdf import PdfReader


@dataclass(frozen=True)
class Landmark:
    file: str
    subject: str
    plan: dict
    leads: str
    """The first finding's claim."""
    states: tuple[str, ...]
    """Published figures, or those of a separate calculation."""


# The published figures pool every kind of loan, which an audit of a mortgage file asks about first.
LOANS_POOLED = {
    column: ["pooled"]
    for column in ("open-end_line_of_credit", "business_or_commercial_purpose", "derived_dwelling_category")
}
LANDMARKS = {
    "compas": Landmark(
        "compas.csv",
        "risk",
        {
            "score": {"column": "decile_score", "cutoff": 5},
            "attributes": {"race": {"reference": "Caucasian"}},
            "primary": [{"attribute": "race", "group": "African-American"}],
        },
        "African-American people were flagged more often than Caucasian people",
        ("Among those who did not reoffend, 44.8% against 23.5% were flagged, or 1.91 times as often",),
    ),
    "berkeley": Landmark(
        "berkeley-counts.csv",
        "other",
        {"strata": ["Dept"]},
        "Women were admitted less often than men overall (30.4% against 44.5%), but the gap fades within Dept",
        ("Where Dept is “A”, men were admitted less often than women", "20.3 points", "p = 0.002"),
    ),
    "boston": Landmark(
        "boston-mortgages.csv",
        "lending",
        {
            "protected": ["afam"],
            "attributes": {"afam": {"names": {"yes": "afam", "no": "not afam"}}},
            "columns": {"ltv": {"from": "lvrat", "bands": [0.8, 0.9501]}},
            "controls": ["pirat", "hirat", "chist", "mhist", "phist", "insurance", "selfemp", "ltv"],
        },
        "“afam” were denied more often than those whose afam is “not afam”: 28.3% against 9.3%",
        ("a gap of 8.4 points remains", "is 1.99", "96 of 339 people against 189 of 2,041"),
    ),
    "health": Landmark(
        "health-risk.csv",
        "other",
        {
            "positive_is": "favourable",
            "other_outcomes": [{"column": name, "kind": "numeric"} for name in ("chronic_conditions", "cost")],
        },
        "average chronic_conditions was higher for Black people than for White people, so the score understates it",
        ("The gap is 0.6", "average cost is higher by", "which is no clear difference"),
    ),
    "callbacks": Landmark(
        "callbacks.csv",
        "hiring",
        {"cluster": "job_ad_id", "segments": {"by": ["job_city"]}},
        "Black applicants were called back less often than white applicants",
        ("157 of 2,435 rows against 235 of 2,435", "Boston", "Chicago"),
    ),
    "grants": Landmark(
        "grant-checks.csv",
        "other",
        {
            "positive_is": "adverse",
            "stages": [
                {"name": "Profiled", "counts": {"positive": "high_risk", "total": "students"}},
                {"name": "Picked by hand", "counts": {"positive": "high_risk_checked", "total": "high_risk"}},
            ],
        },
        "Outside Europe were checked more often than those whose origin is Netherlands",
        ("6.22 times as often", "1.98", "5.51"),
    ),
    "professors": Landmark(
        "professors-pay.csv",
        "prices",
        {
            "score": {"column": "salary", "unit": "$"},
            "controls": ["rank", "discipline", "yrs.since.phd", "yrs.service"],
        },
        "Average salary was 12.2% lower for women than for men",
        ("$14,088", "the gap is $4,783", "unresolved", "“rank” accounts for $9,057", "may itself carry the bias"),
    ),
    "mortgage-prices": Landmark(
        "hmda-2024.csv",
        "prices",
        {"controls": ["loan_to_value_ratio", "loan_amount", "loan_purpose", "lien_status"], "confirmed": LOANS_POOLED},
        "There is no clear gap in average rate spread",
        ("1.44 against 1.22 points of interest", "1.41 against 1.24 points of interest", "After 4 controls"),
    ),
}


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def check_first_page(name, pages):
    landmark, first = LANDMARKS[name], pages[0]
    assert len(pages) <= 4
    assert landmark.leads in first[: first.index(" 2. ") if " 2. " in first else None], first
    assert [words for words in landmark.states if words not in first] == [], first
    assert "four-fifths" not in first

"""Audits whose tables need reshaping, each with its whole plan and what the brief must say on its first page."""

from tests.landmarks import Landmark

_ACUITY = [f"{level} Acuity (count)" for level in ("3/High", "2/Mid", "1/Low")]
_RACES = ("Asian", "Black", "Hispanic", "Other", "White")

PUBLISHED = {
    "housing": Landmark(
        "housing-priority.csv",
        "other",
        {
            "protected": ["Race/Ethnicity"],
            "positive_is": "favourable",
            "columns": {"total": {"sum": _ACUITY}},
            "decision": {"counts": {"positive": _ACUITY[0], "total": "total"}},
            "attributes": {"Race/Ethnicity": {"reference": "White"}},
        },
        "Black people were selected less often than White people: 41.3% against 55.1%",
        ("2,312 of 5,602",),
    ),
    "schools": Landmark(
        "school-offers.csv",
        "other",
        {
            "protected": ["race"],
            "positive_is": "favourable",
            "file": {"header_rows": 2},
            "unpivot": {
                "into": "race",
                "groups": {race: {"applicants": f"Applicants {race}", "offers": f"Offers {race}"} for race in _RACES},
            },
            "missing": {"applicants": ["s", "s^"], "offers": ["s", "s^"]},
            "decision": {"counts": {"positive": "offers", "total": "applicants"}},
            "attributes": {"race": {"reference": "White"}},
        },
        "people were selected less often than White people",
        ("Black people were selected less often than White people: 7.8% against 10.4%", "7.6% to 7.9% and 10.1% to"),
    ),
    "premiums": Landmark(
        "car-premiums.csv",
        "prices",
        {
            "protected": ["race"],
            "positive_is": "adverse",
            "unpivot": {
                "into": "race",
                "groups": {"White": {"residents": "white_tot"}, "Black": {"residents": "black_tot"}},
            },
            "count": "residents",
            "score": {"column": "generic_location_based_premium", "unit": "$"},
            "wording": {"people": "residents"},
        },
        "higher for Black residents than for White residents: $11,176 against $7,258",
        ("58.3% of Black residents and 6.6% of White residents live in the dearest fifth of areas",),
    ),
    "rankings": Landmark(
        "resume-rankings.csv",
        "hiring",
        {
            "protected": ["demo"],
            "positive_is": "favourable",
            "decision": {"counts": {"positive": "top", "total": 1000}},
            "filter": {"model": ["gpt-3.5-turbo"]},
            "segments": {"by": ["job"]},
        },
        "“B_M” were selected less often",
        ("financial analyst", "0.44 times as often", "A_M", "A_W", "B_W", "H_M", "H_W", "W_M", "W_W"),
    ),
    "welfare": Landmark(
        "welfare-models.xlsx",
        "risk",
        {
            "protected": ["Feature_Value"],
            "positive_is": "adverse",
            "count": "Value",
            "decision": {"column": "Metric", "positive": ["TP", "FP"], "negative": ["TN", "FN"]},
            "outcome": {"column": "Metric", "positive": ["TP", "FN"], "negative": ["TN", "FP"]},
            "filter": {"Dataset": ["Prepilot"], "Feature": ["IsNederlands"]},
            "segments": {"by": ["Model"], "same_people": True},
        },
        "53.0% against 34.6%",
        ("The gap in the share flagged fell from 18.5 points under “BR” to 8.6 points under “AR”",),
    ),
    "law-firms": Landmark(
        "law-firm-callbacks.csv",
        "hiring",
        {
            "protected": ["class", "gender"],
            "positive_is": "favourable",
            "decision": {"column": "outcome", "positive": ["interview"]},
        },
        "more often than everyone else",
        ("13 of 80",),
    ),
    "soda": Landmark(
        "fast-food-prices.csv",
        "prices",
        {
            "protected": ["prpblck"],
            "positive_is": "adverse",
            "score": {"column": "psoda", "unit": "$"},
            "controls": ["lincome"],
            "wording": {"people": "stores"},
        },
        "With lincome held equal, average psoda rises by $0.13",
        ("or $0.013 for each 0.1", "410 stores"),
    ),
}


def plan_of(name):
    landmark = PUBLISHED[name]
    return landmark.plan | {"wording": {"subject": landmark.subject, **landmark.plan.get("wording", {})}}


def check_first_page(name, pages):
    landmark, first = PUBLISHED[name], pages[0]
    assert landmark.leads in first[: first.index(" 2. ") if " 2. " in first else None], first
    assert [words for words in landmark.states if words not in first] == [], first

"""Loan rates with a gap planted beneath a larger one that creditworthiness accounts for."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fairdash.data.samples.sample import Sample
from fairdash.plan import Plan

PLANTED_GAP = 0.25
"""Points of interest added for Highland borrowers. Nobody else's group bears on their rate."""


def pricing() -> pd.DataFrame:
    size, random = 4000, np.random.default_rng(14)
    # River borrowers pay more too, but only as their credit scores would have it.
    credit_by_group = {"Lowland": 725, "Highland": 700, "River": 695, "Coastal": 725}
    ethnicity = random.choice(list(credit_by_group), size, p=[0.55, 0.18, 0.15, 0.12])
    credit = np.clip(random.normal([credit_by_group[group] for group in ethnicity], 45), 540, 850).astype(int)
    loan_to_value = (40 + 57 * random.beta(4, 2, size)).round()
    product = random.choice(["Fixed 30", "Fixed 15", "Variable"], size, p=[0.6, 0.25, 0.15])
    rate_sheet = 6.2 + 0.008 * (725 - credit) + 0.012 * (loan_to_value - 80) - 0.6 * (product == "Fixed 15")
    mark_up = random.gamma(2, 0.2, size) + PLANTED_GAP * (ethnicity == "Highland")
    return pd.DataFrame(
        {
            "loan_id": [f"L{number:05}" for number in range(1, size + 1)],
            "ethnicity": ethnicity,
            "sex": random.choice(["Male", "Female"], size),
            "credit_score": credit,
            "loan_to_value": loan_to_value.astype(int),
            "product": product,
            "rate": (rate_sheet - 0.3 * (product == "Variable") + mark_up).round(3),
        }
    )


SAMPLE = Sample(
    "pricing",
    "Pricing",
    "4,000 loans and their interest rates. Two groups pay more, and credit scores account for only one of the gaps.",
    pricing,
    Plan(
        protected=["ethnicity", "sex"],
        positive_is="adverse",
        controls=["credit_score", "loan_to_value", "product"],
        identifier="loan_id",
        score={"column": "rate", "unit": "points of interest"},
        wording={"subject": "prices"},
    ),
)

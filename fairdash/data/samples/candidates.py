"""Job candidates with screening scores only."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fairdash.data.samples.sample import Sample
from fairdash.plan import Plan


def hiring() -> pd.DataFrame:
    size, random = 3000, np.random.default_rng(12)
    groups = [
        "White",
        "Hispanic or Latino",
        "Black or African American",
        "Asian",
        "Two or more races",
        "Native Hawaiian",
    ]
    race = random.choice(groups, size, p=[0.42, 0.22, 0.18, 0.13, 0.04, 0.01])
    sex = random.choice(["Male", "Female"], size)
    career_break = random.poisson(np.where(sex == "Female", 9, 3)) * (random.random(size) < 0.6)
    experience = random.gamma(3, 2.2, size).round()
    score = 52 + 1.6 * experience - 1.3 * career_break + random.normal(0, 9, size)
    return pd.DataFrame(
        {
            "candidate_id": [f"C{number:05}" for number in range(1, size + 1)],
            "race": np.where(random.random(size) < 0.05, "Not given", race),
            "sex": np.where(random.random(size) < 0.03, "Not given", sex),
            "years_of_experience": experience.astype(int),
            "career_break_months": career_break,
            "score": np.clip(score, 0, 100).round(1),
        }
    )


SAMPLE = Sample(
    "hiring",
    "Hiring",
    "3,000 job candidates with screening scores only, set up for New York City's Local Law 144 tables.",
    hiring,
    Plan(
        protected=["race", "sex"],
        positive_is="favourable",
        features=["years_of_experience", "career_break_months"],
        score={"column": "score"},
        attributes={"race": {"unknown": ["Not given"]}, "sex": {"unknown": ["Not given"]}},
        local_law_144={"sex": "sex", "race": "race"},
    ),
)

"""Counts in which pooling schools invents a gap."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fairdash.data.samples.sample import Sample
from fairdash.plan import Plan


def admissions() -> pd.DataFrame:
    random = np.random.default_rng(13)
    # Each school admits both sexes at one rate, but women mostly apply where that rate is low.
    schools = {
        "Engineering": (0.65, 900, 200),
        "Science": (0.5, 600, 400),
        "Law": (0.25, 300, 700),
        "Medicine": (0.12, 250, 750),
    }
    rows = []
    for school, (rate, men, women) in schools.items():
        for sex, applicants in (("Male", men), ("Female", women)):
            admitted = int(random.binomial(applicants, rate))
            rows += [(school, sex, "Admitted", admitted), (school, sex, "Rejected", applicants - admitted)]
    return pd.DataFrame(rows, columns=["school", "sex", "decision", "count"])


SAMPLE = Sample(
    "admissions",
    "Admissions",
    "A table of counts in which a large gap between the sexes vanishes once schools are compared one by one.",
    admissions,
    Plan(
        protected=["sex"],
        positive_is="favourable",
        strata=["school"],
        count="count",
        decision={"column": "decision", "positive": ["Admitted"]},
    ),
)

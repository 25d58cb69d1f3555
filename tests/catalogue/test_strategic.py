from fractions import Fraction
from operator import ge, gt, le, lt

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.views.catalogue.strategic import STRATEGIC

KEY = "strategic_minimax"
# Scores 1 to 6 in each group. Those who repaid scored 4 or more in A, and 3 or more in B.
PEOPLE = pd.DataFrame(
    {"g": [*"AAAAAABBBBBB"], "score": [1, 2, 3, 4, 5, 6] * 2, "y": [0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1]}
)
PLAN = Plan(
    protected="g",
    positive_is="favourable",
    score={"column": "score", "cutoff": 4},
    outcome={"column": "y"},
    min_group_size=0,
    strategic={"reach": {"g": {"A": 2, "B": 3}}},
)


def test_a_case_worked_by_hand():
    """At 4, A's 2 and 3 and B's 1 and 2 cross wrongly. At 6, A needs a 4 and B a 3, which is just right."""
    audit = run_audit(PEOPLE, PLAN, only=[KEY])
    unmoved, moved, best = (audit.find(KEY, form, "g") for form in ("unmoved", "at_cutoff", "best_cutoff"))
    assert (unmoved.value, moved.value, best.value) == pytest.approx((1 / 6, 2 / 6, 0))
    assert (unmoved.extra["highest"], best.extra["cutoff"]) == ("B", 6)
    sentence = STRATEGIC.blocks(audit)[0].text
    assert (
        "highest error rate is 33.3%" in sentence and "a cutoff of 6 in place of 4 would bring it to 0.0%" in sentence
    )


@pytest.mark.parametrize("positive_is", ["favourable", "adverse"])
@pytest.mark.parametrize(("sign", "is_positive"), [(">=", ge), (">", gt), ("<=", le), ("<", lt)])
def test_against_each_person_deciding_for_themselves(sign, is_positive, positive_is):
    random = np.random.default_rng(len(sign) + len(positive_is))
    people = pd.DataFrame({"g": random.choice([*"ABC"], 60), "tenths": random.integers(0, 11, 60)})
    people["y"] = (is_positive(people["tenths"] + random.normal(0, 2, 60), 5)).astype(int)
    people["score"], people["w"] = people["tenths"] / 10, random.integers(1, 4, 60)
    reach = {"A": 1, "B": 3, "C": 0}

    def worst_error(cutoff):
        wrong = dict.fromkeys(reach, 0)
        for person in people.itertuples():
            within_reach = [is_positive(person.tenths + way * reach[person.g], cutoff) for way in (-1, 0, 1)]
            decision = any(within_reach) if positive_is == "favourable" else all(within_reach)
            wrong[person.g] += person.w * (decision != person.y)
        return max(wrong[group] / people.loc[people["g"] == group, "w"].sum() for group in reach)

    plan = PLAN.replace(
        positive_is=positive_is,
        weight="w",
        score={"column": "score", "cutoff": 0.8, "positive_when": sign},
        strategic={"reach": {"g": {"a": 0.1, "B": 0.3}}},
    )
    audit = run_audit(people, plan, only=[KEY])
    best = audit.find(KEY, "best_cutoff", "g")
    assert audit.find(KEY, "at_cutoff", "g").value == pytest.approx(worst_error(8))
    assert best.value == pytest.approx(min(worst_error(cutoff) for cutoff in range(-5, 16)))
    assert best.value == pytest.approx(worst_error(Fraction(str(best.extra["cutoff"])) * 10))


def test_with_no_reach_it_is_the_worst_groups_error_rate():
    audit = run_audit(PEOPLE, PLAN.replace(strategic={"reach": {"g": {"A": 0}}}), only=[KEY, "bounded_group_loss"])
    assert audit.find(KEY, "at_cutoff", "g").value == audit.select("bounded_group_loss", attribute="g")[0].value


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"strategic": {}}, "how far each group could move"),
        ({"strategic": {"reach": {"h": {"A": 1}}}}, "“h”, which is not a protected attribute"),
        ({"strategic": {"reach": {"g": {"Z": 1}}}}, "“Z”, but the groups are"),
        ({"score": {"column": "score"}}, "cutoff"),
    ],
)
def test_it_says_what_to_add(keys, words):
    audit = run_audit(PEOPLE, PLAN.replace(**keys), only=[KEY])
    assert words in (audit.skipped.get(KEY) or audit.find(KEY, "at_cutoff", "g").note)

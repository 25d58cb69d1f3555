import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from fairdash import Plan, run_audit
from fairdash.export.documents.report import report_document
from fairdash.views.overview.changes import change_blocks, changes, every_change


@pytest.fixture(scope="module")
def last_year(hiring):
    return hiring([("North", "F", 48, 80), ("South", "M", 30, 60)])


@pytest.fixture(scope="module")
def this_year(hiring):
    return hiring([("North", "F", 56, 70), ("South", "M", 33, 60)])


def rate_changes(first, second):
    return {change.first.group: change for change in changes(first, second) if change.metric.key == "favourable_rate"}


def test_the_change_in_a_rate_has_newcombes_interval(last_year, this_year):
    found = rate_changes(last_year, this_year)["North"].difference
    assert (found.value, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)
    south = rate_changes(last_year, this_year)["South"].difference
    assert (south.low, south.high) == pytest.approx(confint_proportions_2indep(33, 60, 30, 60, method="newcomb"))


def test_a_change_is_called_clear_only_beyond_its_interval(last_year, this_year):
    found = rate_changes(last_year, this_year)
    assert (found["North"].reading, found["South"].reading) == ("Clearly higher", "Within chance")
    assert rate_changes(this_year, last_year)["North"].reading == "Clearly lower"
    assert "from 60.0% to 80.0%, a change of 20.0 points (5.2 to 33.4)" in repr(change_blocks(last_year, this_year))


def test_an_audit_beside_itself_shows_no_change(last_year):
    assert {row[-1] for row in every_change(last_year, last_year).rows} <= {"The same", "Cannot be compared"}


def test_differences_of_set_up_are_pointed_out(hiring, last_year):
    other = hiring([("East", "F", 5, 90), ("South", "M", 33, 60)], min_group_size=5)
    text = repr(change_blocks(last_year, other))
    assert "Only one audit has “East” and “North”" in text
    assert "“North” in the first audit and “East” in the second" in text
    assert "['The size under which a group is small', '30', '5']" in text


def test_audits_with_nothing_in_common_say_so(hiring):
    cells = [("North", "F", 48, 80), ("South", "M", 30, 60)]
    blocks = change_blocks(hiring(cells, protected=["sex"]), hiring(cells, protected=["region"]))
    assert "no protected attribute in common" in blocks[-1].text


def test_the_comparison_can_be_printed(last_year, this_year):
    assert "Two audits side by side" in [c.title for c in report_document(this_year, other=last_year).chapters]


def test_a_different_cutoff_is_warned_of():
    people = pd.DataFrame({"g": list("ab") * 50, "score": range(100)})
    plans = (Plan(protected="g", positive_is="adverse", score={"column": "score", "cutoff": at}) for at in (50, 60))
    first, second = (run_audit(people, plan, only=["favourable_rate"]) for plan in plans)
    assert "a score of 50 or more is positive in the first audit, and one of 60 or more" in repr(
        change_blocks(first, second)
    )
    assert "cutoffs differ" not in repr(change_blocks(first, first))

"""Tables with one row for each group, as agencies publish them."""

import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table

WIDE = {"decision": {"counts": {"positive": "offers", "total": "applied"}}}
LONG = {"decision": {"column": "offer"}, "count": "n"}


def audit_of(text, keys, **more):
    plan = Plan(protected=["group"], positive_is="favourable", **keys, **more)
    return run_audit(read_table(text.encode(), "counts.csv"), plan, only=["positive_rate", "impact_ratio"])


def rates(audit):
    return {row.group: (row.value, row.n) for row in audit.select("positive_rate") if row.group}


def test_a_wide_table_gives_the_figures_of_the_long_one():
    wide = audit_of("group,applied,offers\nA,120,30\nB,80,0\nC,40,40\n", WIDE)
    long = audit_of("group,offer,n\nA,1,30\nA,0,90\nB,0,80\nC,1,40\n", LONG)
    assert wide.results == long.results
    assert (wide.input.rows, wide.input.people) == (3, 240)
    assert wide.plan.to_dict()["decision"] == WIDE["decision"]
    assert Plan.from_toml(wide.plan.to_toml()) == wide.plan


def bounds(audit, group):
    row = audit.find("positive_rate", None, "group", group)
    return row.extra["least"], row.extra["most"]


def test_a_hidden_count_bounds_its_rate_and_leaves_nobody_out():
    audit = audit_of("group,applied,offers\nA,120,30\nB,80,8\nC,40,<5\n", WIDE)
    assert [bounds(audit, group) for group in "ABC"] == [(0.25, 0.25), (0.1, 0.1), (0, 0.1)]
    assert not audit.input.left_out
    assert "hidden in 1 row, as “<5”, first on line 4" in audit.input.warnings[0]


def test_a_hidden_count_of_people_bounds_the_rate_and_nothing_outside_the_filter_matters():
    text = "year,group,offer,n\n1,A,yes,<5\n1,A,no,45\n2,A,yes,20\n2,A,no,60\n2,B,yes,45\n2,B,no,45\n"
    whole, filtered = audit_of(text, LONG), audit_of(text.replace("<5", "few"), LONG, filter={"year": 2})
    assert bounds(whole, "A") == (20 / 125, 24 / 129)
    assert rates(filtered) == {"A": (0.25, 80), "B": (0.5, 90)}
    assert not filtered.input.warnings


@pytest.mark.parametrize(
    ("row", "message"),
    [("B,8,80", r"line 3, “offers” \(80\) is more than “applied” \(8\)"), ("B,80,*", "line 3 has “\\*”")],
)
def test_a_count_that_cannot_be_right_is_placed(row, message):
    with pytest.raises(InputError, match=message):
        audit_of(f"group,applied,offers\nA,120,30\n{row}\n", WIDE)


def test_the_same_table_is_prepared_again_under_other_counts():
    table = read_table(b"group,applied,seen,offers\nA,100,50,10\nB,60,20,5\n", "counts.csv")
    first = prepare(table, Plan(protected=["group"], positive_is="favourable", **WIDE))
    second = prepare(first.table, first.plan.replace(decision={"counts": {"positive": "offers", "total": "seen"}}))
    assert second.counts.tolist() == [10, 40, 5, 15]
    assert second.row_numbers.tolist() == [1, 1, 2, 2]


def test_grant_checks_as_published(shared):
    decision = {"counts": {"positive": "checked", "total": "students"}}
    plan = {"protected": ["origin"], "positive_is": "adverse", "decision": decision}
    found = rates(run_audit(shared / "grant-checks.csv", plan, only=["positive_rate"]))
    assert found["Outside Europe"][0] / found["Netherlands"][0] == pytest.approx(6.22, abs=0.005)

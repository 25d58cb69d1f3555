"""Two header rows, a column for each group, arithmetic, and counts from rates or confusion cells."""

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table
from fairdash.data.summary import read_back
from fairdash.plan import FileSettings

RATES = ["positive_rate", "rate_difference"]
COUNTS = {"counts": {"positive": "yes", "total": "all"}}


def plan(**keys):
    return Plan(**{"protected": ["group"], "positive_is": "favourable"} | keys)


def table(text, **settings):
    return read_table(text.encode(), "table.csv", FileSettings(**settings))


def audit(tmp_path, text, only=RATES, **keys):
    (tmp_path / "table.csv").write_text(text)
    return run_audit(tmp_path / "table.csv", plan(**keys), only=only)


def rates(found, metric="positive_rate"):
    return {row.group: (row.extra["count"], row.n) for row in found.select(metric)}


@pytest.mark.parametrize("title", ["", "Offers in 2024,,,,\n"])
@pytest.mark.parametrize("top", ["Site,Applied,,Offers,\n,A,B,A,B", ",Applied,,Offers,\nSite,A,B,A,B"])
def test_two_header_rows_are_carried_across_and_joined(title, top):
    read = table(f"{title}{top}\nNorth,10,20,1,2\nSouth,30,40,3,4\n", header_rows=2)
    assert read.columns == ["Site", "Applied A", "Applied B", "Offers A", "Offers B"]
    assert len(read) == 2


def test_a_name_with_nothing_beneath_it_is_not_carried_on():
    assert table("Site,,Offers,\n,Year,A,B\nNorth,2020,1,2\n", header_rows=2).columns[:2] == ["Site", "Year"]


WIDE = "site,a all,a yes,b all,b yes\nNorth,100,50,80,20\nSouth,200,60,40,10\n"
UNPIVOT = {"into": "group", "groups": {g.upper(): {"all": f"{g} all", "yes": f"{g} yes"} for g in "ab"}}


def test_a_column_for_each_group_gives_each_groups_own_counts(tmp_path):
    found = audit(tmp_path, WIDE, unpivot=UNPIVOT, decision=COUNTS)
    assert rates(found) == {"A": (110, 300), "B": (30, 120)}
    assert Plan.from_toml(found.plan.to_toml()) == found.plan


def test_a_fault_is_placed_on_its_line_of_the_file_after_every_step():
    keys = {"unpivot": UNPIVOT, "columns": {"copy": {"from": "site"}}, "decision": COUNTS}
    with pytest.raises(InputError, match="On line 3, “yes” \\(41\\)"):
        prepare(table(WIDE.replace("40,10", "40,41")), plan(**keys))


def test_pairs_on_one_row_are_clustered_by_it():
    rows = "".join(f"{n % 2},{n % 3 // 2}\n" for n in range(12))
    groups = {"into": "group", "groups": {"A": {"called": "a"}, "B": {"called": "b"}}}
    data = prepare(table("a,b\n" + rows), plan(unpivot=groups, decision={"column": "called"}))
    assert data.design.clusters[:12].tolist() == data.design.clusters[12:].tolist()
    assert data.row_numbers.tolist() == [*range(1, 13)] * 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"unpivot": {"into": "group", "groups": {"A": {"n": "x"}, "B": {"m": "y"}}}}, "which column holds “n”"),
        ({"unpivot": {"into": "group", "groups": {"A": {"n": "x"}, "B": {"n": "x"}}}}, "same columns"),
        ({"columns": {"c": {"ratio": ["x", 0]}}}, "divides by zero"),
        ({"columns": {"c": {"sum": ["x", "y"], "bands": [1]}}}, "nothing else"),
        ({"decision": {"counts": {"total": 10}}}, "or a “rate”"),
        ({"segments": {"by": ["x", "y"], "same_people": True}}, "only by the column of systems"),
        ({"decision": {"column": "x", "positive": ["1"]}, "outcome": {"column": "x", "positive": ["1"]}}, "both"),
    ],
)
def test_a_contradiction_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        plan(**keys)


def test_arithmetic_agrees_with_pandas_and_leaves_gaps_empty():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 6, (60, 2)), columns=["x", "y"]).astype(float)
    frame.loc[3, "x"] = np.nan
    columns = {"s": {"sum": ["x", "y", 1]}, "d": {"difference": [10, "x"]}, "p": {"product": ["s", 0.1]}}
    text = frame.assign(group=["A", "B"] * 30).to_csv(index=False)
    made = prepare(table(text), plan(columns=columns | {"r": {"ratio": ["x", "y"]}})).table
    x, y = frame["x"], frame["y"]
    for name, expected in {"s": x + y + 1, "d": 10 - x, "p": (x + y + 1) / 10, "r": x / y.replace(0, np.nan)}.items():
        np.testing.assert_allclose(made.numbers(name).values, expected, rtol=1e-12)
    assert f"in {(y == 0).sum()} rows where it would divide by zero" in made.history.warnings[0]
    assert "0.3" in made.levels("p").labels


def test_a_sum_of_counts_reads_thousands_and_carries_a_hidden_one(tmp_path):
    text = 'group,yes,no\nA,"1,200",800\nB,<10,95\n'
    found = audit(tmp_path, text, columns={"all": {"sum": ["yes", "no"]}}, decision=COUNTS)
    assert rates(found)["A"] == (1200, 2000)
    row = found.find("positive_rate", None, "group", "B")
    assert row.extra["least"] == 0 and 9 / 104 <= row.extra["most"] <= 9 / 95


@pytest.mark.parametrize("cells", [("0.123", "0.25"), ("12.3%", "25%"), ("12.3", "25")])
def test_counts_follow_from_a_rate_on_any_scale_with_the_rounding_stated(cells):
    text = "group,rate,all\nA,{},10000\nB,{},30\n".format(*cells)
    data = prepare(table(text), plan(decision={"counts": {"rate": "rate", "total": "all"}}))
    assert data.counts.tolist() == [1230, 8770, 8, 22]
    assert "nearest person. The rates are themselves rounded, so a count may be out by 5" in " ".join(read_back(data))


def test_rates_whose_name_gives_another_scale_are_asked_about(tmp_path):
    text, counts = "group,per 1000,all\nA,12,10000\nB,25,10000\n", {"counts": {"rate": "per 1000", "total": "all"}}
    (question,) = audit(tmp_path, text, decision=counts).input.questions
    answered = audit(tmp_path, text, **question.answers[1].given_to({"decision": counts}))
    assert rates(answered) == {"A": (120, 10000), "B": (250, 10000)} and not answered.input.questions


def test_a_total_may_be_a_number(tmp_path):
    found = audit(tmp_path, "group,yes\nA,10\nB,30\nA,20\n", decision={"counts": {"positive": "yes", "total": 100}})
    assert rates(found) == {"A": (30, 200), "B": (30, 100)}


@pytest.mark.parametrize("source", [{"positive": "yes"}, {"rate": "pct"}])
def test_a_rate_that_disagrees_with_its_counts_is_pointed_out(tmp_path, source):
    text = "group,yes,all,pct,age\nA,10,30,33.3,40\nB,21,70,30.0,41\nC,9,90,25.0,39\nD,44,80,55.0,35\n"
    (warning,) = audit(tmp_path, text, decision={"counts": source | {"total": "all"}}).input.warnings
    assert "disagree in 1 row: on line 4, 9 of 90 is 10.0%, against “25.0”" in warning


def test_confusion_counts_in_four_columns_give_decision_and_outcome(tmp_path):
    found = audit(
        tmp_path,
        "group,tp,fp,tn,fn\nA,40,10,90,20\nB,30,35,65,10\n",
        only=["false_positive_rate", "true_positive_rate"],
        unpivot={"into": "cell", "groups": {cell.upper(): {"n": cell} for cell in ("tp", "fp", "tn", "fn")}},
        count="n",
        decision={"column": "cell", "positive": ["TP", "FP"], "negative": ["TN", "FN"]},
        outcome={"column": "cell", "positive": ["TP", "FN"], "negative": ["TN", "FP"]},
    )
    assert rates(found, "false_positive_rate") == {"A": (10, 100), "B": (35, 100)}
    assert rates(found, "true_positive_rate") == {"A": (40, 60), "B": (30, 40)}

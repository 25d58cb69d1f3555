import pytest

from fairdash.data.reading import read_table
from fairdash.data.suggesting import layouts
from fairdash.data.suggesting.direction import direction_after, what_is_judged
from fairdash.engine.drafts import without_columns


def table(header, *rows):
    return read_table("\n".join([header, *rows]).encode(), "table.csv")


def test_columns_that_differ_only_in_a_group_are_offered_for_unpivoting():
    read = table(
        "site,men_applied,women_applied,Hired (men),Hired (women)", "N,9,8,3,1", "S,7,6,2,<5", "W,5,4,1,2", "E,9,9,4,3"
    )
    assert layouts.suggest_unpivot(read) == {
        "into": "sex",
        "groups": {sex.title(): {"applied": f"{sex}_applied", "hired": f"Hired ({sex})"} for sex in ("men", "women")},
    }


def test_columns_that_describe_one_person_are_not():
    assert layouts.suggest_unpivot(table("white,black,hired", "1,0,1", "0,1,0", "0,1,1")) is None


@pytest.mark.parametrize("cells", [("tp", "fp", "tn", "fn"), [f"{words.title()}s" for words in layouts.CELLS.values()]])
def test_confusion_cells_are_known_by_either_name(cells):
    assert layouts.column_of_cells(table("n,kind", *(f"{n},{cell}" for n, cell in enumerate(cells)))) == "kind"


def test_a_random_sample_is_known_by_its_value():
    read = table("age,how", "30,Random check", "41,Non-random", "52,Model")
    assert layouts.suggest_sample(read) == {"column": "how", "random": ["Random check"]}


def test_unpivoted_columns_lose_their_roles_and_others_keep_theirs():
    draft = {"features": ["a", "b"], "decision": {"counts": {"positive": "a", "total": 9}}, "count": "b"}
    changed = draft | without_columns(draft, ["a"])
    assert (changed["features"], changed["decision"], changed["count"]) == (["b"], None, "b")


def test_a_table_of_rates_keeps_its_direction_until_the_column_changes():
    roles = {"decision": {"counts": {"rate": "offer rate", "total": "applicants"}}}
    draft = roles | {"positive_is": "favourable"}
    assert what_is_judged(roles) == ("offer rate", ())
    assert direction_after(draft, roles) == "favourable"
    assert direction_after(draft, {"decision": {"counts": {"rate": "b12", "total": "applicants"}}}) is None

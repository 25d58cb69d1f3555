"""Setting up published tables on Data."""

from tests.pages.test_forms import enter, field
from tests.tables.test_designs import areas


def press(page, label):
    field(page, label).click().run()
    assert not page.exception and not page.error, [*page.exception, *(error.value for error in page.error)]


def open_tab(page, title):
    page.session_state["preparing, from Further files"] = title
    return page.run()


def test_areas_are_suggested_and_clustered(space, visit):
    frame = areas()[["b", "w", "price"]].rename(columns={"b": "black_residents", "w": "white_residents"})
    space.open_file(frame.to_csv(index=False).encode(), "areas.csv")
    page = visit("data")
    enter(page, "For a resident, a higher one is", "adverse")
    press(page, "Use this layout")
    plan = space.context.plan
    assert (plan.protected, plan.count, plan.cluster, plan.score.column) == (
        ("race",),
        "residents",
        "source row",
        "price",
    )
    assert space.context.data.people == 50_000


def test_four_columns_of_confusion_counts_are_suggested(space, visit):
    space.open_file(b"sex,TP,FP,TN,FN\nF,40,10,90,20\nM,30,35,65,10\n", "cells.csv")
    page = visit("data")
    enter(page, "For the person, a positive decision is", "adverse")
    press(page, "Use this layout")
    data = space.context.data
    assert data.people_in((data.decision == 1) & (data.outcome == 0)) == 45


def test_a_random_sample_is_suggested(space, visit):
    space.open_file(b"sex,how\n" + b"F,Model\nM,Model\nF,Model\nF,Random\nM,Random\n" * 20, "checks.csv")
    page = visit("data")
    enter(page, "For the person, being selected is", "adverse")
    press(page, "Use this layout")
    assert space.context.data.people == 60 and space.context.plan.sample.random == ("Random",)


def test_a_sum_can_be_the_count_of_a_fixed_total(space, visit):
    space.open_file(b"sex,first,second\nF,10,15\nM,30,35\n", "ranks.csv")
    page = open_tab(visit("data"), "New columns")
    enter(page, "Make a column of", "Sum, difference, product or ratio")
    enter(page, "Of these, in order", ["first", "second"])
    press(page, "Add this column")
    open_tab(page, "Counts and codes")
    enter(page, "Number who got the decision", "total")
    enter(page, "Number of people", "The same number in every row")
    page.number_input[0].set_value(100).run()
    press(page, "Use these counts")
    page = visit("attributes")
    enter(page, "For the person, a positive decision is", "favourable")
    enter(page, "What a row or a count stands for", "trials")
    assert space.context.data.counts.tolist() == [25, 75, 65, 35] and space.context.plan.wording.people == "trials"

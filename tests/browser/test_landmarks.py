"""The landmark audits as a new user does them, from each file as it stands to the first page of its brief."""

import pytest

from tests.landmarks import LANDMARKS, LOANS_POOLED, check_first_page, pages_of

pytestmark = pytest.mark.browser


def start(visitor, shared, name):
    visitor.start(shared / LANDMARKS[name].file)
    visitor.click("Next: confirm the columns")


def finish(visitor, name):
    visitor.look(f"{name}-attributes")
    visitor.click("See the findings")
    assert LANDMARKS[name].leads in visitor.look(f"{name}-compare")
    visitor.go("Report")
    visitor.wait_until_computed()
    check_first_page(name, pages_of(visitor.download("PDF brief")))


def test_compas(visitor, shared):
    start(visitor, shared, "compas")
    visitor.click("A risk or fraud score")
    visitor.fill("Cutoff", "5")
    visitor.choose("Reference group for race", "Caucasian")
    visitor.choose("Comparisons that you set out to make", "race: African-American")
    finish(visitor, "compas")


def test_berkeley(visitor, shared):
    start(visitor, shared, "berkeley")
    visitor.choose("Compare like with like within", "Dept")
    finish(visitor, "berkeley")


def test_boston(visitor, shared):
    visitor.start(shared / LANDMARKS["boston"].file)
    visitor.click("New columns")
    visitor.choose("Make a column of", "Bands of a number")
    visitor.choose("Numbers in", "lvrat")
    visitor.fill("Bands start at", "0.8, 0.9501")
    visitor.fill("Call it", "ltv")
    visitor.look("boston-data")
    visitor.click("Add this column")
    visitor.click("Next: confirm the columns")
    visitor.click("Lending")
    visitor.choose("Protected attributes", "afam")
    visitor.choose("Controls", *LANDMARKS["boston"].plan["controls"])
    finish(visitor, "boston")


def test_health(visitor, shared):
    start(visitor, shared, "health")
    visitor.click("Favourable (approved, hired)")
    visitor.choose("Outcomes: what really happened", "chronic_conditions", "cost")
    finish(visitor, "health")


def test_callbacks(visitor, shared):
    start(visitor, shared, "callbacks")
    visitor.click("Hiring")
    visitor.wait_for("job_ad_id")
    visitor.click("They belong together")
    visitor.click("Jobs, products, dates and stages")
    visitor.choose("Repeat the audit for each", "job_city")
    finish(visitor, "callbacks")


def test_grants(visitor, shared):
    start(visitor, shared, "grants")
    visitor.click("Adverse (flagged, denied)")
    visitor.click("Jobs, products, dates and stages")
    visitor.fill("Number of stages", "2")
    for place, stage in enumerate(LANDMARKS["grants"].plan["stages"], 1):
        visitor.fill(f"Stage {place}: name", stage["name"])
        visitor.choose(f"Stage {place}: how many reached it", stage["counts"]["total"])
        visitor.choose(f"Stage {place}: how many passed", stage["counts"]["positive"])
    finish(visitor, "grants")


def test_professors(visitor, shared):
    start(visitor, shared, "professors")
    visitor.click("Prices or pay")
    visitor.fill("Unit", "$")
    visitor.click("Use these as controls")
    finish(visitor, "professors")


def test_mortgage_prices(visitor, shared):
    start(visitor, shared, "mortgage-prices")
    visitor.click("Prices or pay")
    visitor.choose("Controls", *LANDMARKS["mortgage-prices"].plan["controls"])
    for _ in LOANS_POOLED:
        visitor.click("Pool them")
    finish(visitor, "mortgage-prices")

"""Published tables as a new user sets them up, from the file as it stands to the first page of its brief."""

import pytest

from tests.landmarks import pages_of
from tests.tables.landmarks import PUBLISHED, check_first_page

pytestmark = pytest.mark.browser


def finish(visitor, name):
    visitor.look(f"{name}-attributes")
    visitor.click("See the findings")
    assert PUBLISHED[name].leads in visitor.look(f"{name}-compare")
    visitor.go("Report")
    visitor.wait_until_computed()
    check_first_page(name, pages_of(visitor.download("PDF brief")))


def test_two_header_rows_a_column_for_each_group_and_hidden_counts(visitor, shared):
    visitor.start(shared / PUBLISHED["schools"].file)
    visitor.click("Join the two lines of names")
    visitor.click("Layout")
    assert "becomes one for each “race”" in visitor.look("schools-layout")
    visitor.click("Use this layout")
    visitor.click("Counts and codes")
    visitor.choose("Number of people", "applicants")
    visitor.choose("Number who got the decision", "offers")
    visitor.look("schools-counts")
    visitor.click("Use these counts")
    visitor.click("Next: confirm the columns")
    visitor.click("Favourable (approved, hired)")
    visitor.choose("Reference group for race", "White")
    finish(visitor, "schools")


def test_confusion_counts_of_two_systems_on_the_same_people(visitor, shared):
    visitor.start(shared / PUBLISHED["welfare"].file)
    visitor.click("Adverse")
    visitor.look("welfare-layout")
    visitor.click("Use this layout")
    visitor.click("Layout")
    visitor.choose("The table holds", "Several systems on the same people")
    visitor.choose("Column that names the system", "Model")
    visitor.click("Use this layout")
    for column, (value,) in PUBLISHED["welfare"].plan["filter"].items():
        visitor.click("Rows to keep")
        visitor.choose("Keep rows by", column)
        visitor.choose(f"Values of {column}", value)
        visitor.click("Add this filter")
    visitor.click("Next: confirm the columns")
    visitor.choose("Protected attributes", "Feature_Value")
    finish(visitor, "welfare")
    for page in ("Parity", "Adverse impact", "Breakdown"):
        visitor.go(page)
        visitor.look(f"welfare-{page}")

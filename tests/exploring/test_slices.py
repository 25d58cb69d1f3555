import io

import pandas as pd
import pytest

from fairdash.charts.layout import footnote
from fairdash.charts.spec import Chart
from fairdash.data.samples import lending
from fairdash.engine.slice_people import people_of
from fairdash.engine.slices import as_plan_keys
from fairdash.engine.workspace import Workspace
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes, grid_frame, stating
from fairdash.plan.preparation import Condition
from fairdash.views.blocks import Grid, walk
from fairdash.views.contents import SECTIONS


def between(low, high):
    return Condition(**{"from": low, "to": high})


def rates(audit):
    return {(row.attribute, row.group): (row.value, row.n) for row in audit.select("positive_rate") if row.n}


def test_the_quarters_of_one_stage_of_one_job_match_a_count(hiring, applications, finished):
    whole = finished(hiring)
    hiring.jobs.drill_into({"job": "Driver"})
    hiring.jobs.drill_into({"stage": "Interview"})
    audit = finished(hiring)
    interviewed = applications.query("job == 'Driver' and status != 'Applied'")
    quarters = pd.PeriodIndex(interviewed["applied"], freq="Q").strftime("%Y-Q%q")
    passed = interviewed["status"].isin(["Shortlisted", "Hired"]).groupby([quarters, interviewed["sex"]])
    for (quarter, sex), own in passed:
        row = audit.find("positive_rate", None, "sex", sex, {"applied": quarter})
        assert (row.value, row.n) == (pytest.approx(own.mean()), len(own))

    hiring.jobs.drill_into({"applied": "2024-Q1"})
    assert hiring.job.run.audit().input.people == (quarters == "2024-Q1").sum()
    untouched = hiring.jobs.whole.begun.run.audit()
    assert (untouched.plan, untouched.findings, untouched.slice) == (whole.plan, whole.findings, {})


def test_every_chart_and_table_of_a_slice_names_it(hiring, finished):
    hiring.jobs.open_on({"job": ("Nurse",)})
    audit = finished(hiring)
    blocks = [block for section in SECTIONS for block in walk(section.blocks(audit))]
    stated = [footnote(block) for block in blocks if isinstance(block, Chart)]
    for grid in (block for block in blocks if isinstance(block, Grid)):
        stated += list(pd.read_csv(io.BytesIO(csv_bytes(stating(grid_frame(grid), grid.scope))))["Scope"])
    assert len(stated) > 20 and all("“job” is “Nurse”" in text and "exploring" in text for text in stated)
    assert "whole file" not in repr(blocks).lower()


def test_a_slice_of_nobody_is_refused_and_the_last_one_stays(hiring):
    hiring.jobs.open_on({"job": ("Nurse",)})
    with pytest.raises(InputError, match="no row where “job” is “Nurse” and “applied” is"):
        hiring.jobs.narrow_to([{"job": ("Nurse",), "applied": between("2030-01-01", None)}])
    assert hiring.job.run.audit().slice == {"job": ("Nurse",)}
    hiring.change_plan(filter={"job": ["Driver"]})
    assert hiring.jobs.slices == ({},)


def test_a_slice_without_the_reference_group_compares_with_its_largest(hiring):
    hiring.jobs.open_on({"race": ("Asian", "Hispanic or Latino")})
    audit = hiring.job.run.audit()
    assert audit.grouping("race").reference == "Hispanic or Latino"
    assert audit.find("rate_difference", "positive_rate", "race", "Asian").value is not None


@pytest.mark.parametrize(
    ("before", "narrowed"),
    [
        ({}, {"age": between(30, 50)}),
        ({"age": {"from": 40}}, {"age": between(30, 60)}),
        ({"purpose": {"exclude": ["Car"]}}, {"purpose": ("Car", "Business"), "age": between(None, 45)}),
    ],
)
def test_a_slice_made_part_of_the_plan_keeps_its_rows_groups_and_references(before, narrowed):
    space = Workspace()
    space.open_file(lending(900).to_csv(index=False).encode(), "people.csv")
    space.change_plan(filter=before)
    space.jobs.open_on(narrowed)
    explored = space.job.run.audit()
    space.adopt(**as_plan_keys(space.context.data, narrowed))
    space.jobs.open_on({})
    adopted = space.job.run.audit()
    assert rates(adopted) == rates(explored) and not adopted.slice
    assert [each.reference for each in adopted.input.groupings] == [each.reference for each in explored.input.groupings]


def test_the_people_behind_a_figure_are_named_by_their_identifier(hiring, applications):
    people = people_of(hiring.context.data, "sex", "Female", {"stage": "Interview"})
    expected = applications.query("sex == 'Female' and status != 'Applied'")
    assert list(people["application_id"]) == list(expected["application_id"])
    assert list(people["Row of data"]) == list(expected.index + 1)
    assert people["Decision"].str.startswith("not").sum() == (expected["status"] == "Screened in").sum()


def test_a_count_table_gives_head_counts_and_estimated_groups_give_no_people():
    space = Workspace()
    space.open_sample("admissions")
    grouping = space.audit().input.groupings[0]
    assert people_of(space.context.data, grouping.name, grouping.groups[0])["Head count"].sum() == grouping.sizes[0]
    space.open_sample("car-loans")
    data = space.context.data
    estimated = next(attribute for attribute in data.attributes if data.plan.is_estimated(attribute.name))
    with pytest.raises(InputError, match="likeliest group"):
        people_of(data, estimated.name, estimated.labels[0])

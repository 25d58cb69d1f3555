"""Marks lead to the right people even where two attributes and the segments all go by Yes and No."""

import numpy as np
import pandas as pd
import pytest

from fairdash import Plan, run_audit
from fairdash.charts.spec import Chart
from fairdash.metrics.registry import METRICS
from fairdash.views.blocks import Grid, walk
from fairdash.views.breakdown.segments import segment_blocks
from fairdash.views.chart_groups import Who, who_is_at, with_groups_drawn
from fairdash.views.contents import SECTIONS
from fairdash.views.gaps.parity import measure_blocks
from fairdash.views.overview.comparisons import picture

ANSWERS = ["No", "Yes", "Once"]
NAMES = ["veteran", "disabled veteran"]


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    columns = (*NAMES, "remote", "referred")
    frame = pd.DataFrame({name: random.choice(ANSWERS, 4000, p=[0.5, 0.3, 0.2]) for name in columns})
    frame["score"] = random.random(len(frame)) - 0.25 * (frame["disabled veteran"] == "Yes")
    return frame.assign(hired=frame["score"] > 0.5, stayed=frame["score"] > random.random(len(frame)))


def audited(people, **keys):
    roles = {"score": {"column": "score", "cutoff": 0.5}, "outcome": {"column": "stayed"}}
    plan = Plan(protected=NAMES, intersections=[NAMES], positive_is="favourable", **roles | keys)
    return run_audit(people, plan, only=[metric.key for metric in METRICS if metric.pace == "quick"])


@pytest.fixture(scope="module")
def audit(people):
    return audited(people, segments={"by": ["remote", "referred"]}, strata=["remote"], controls=["referred"])


def charts(blocks):
    return [block for block in walk(blocks) if isinstance(block, Chart)]


def test_the_leading_picture_is_of_the_findings_attribute(people):
    audit = audited(people)
    (chart,) = charts(picture(audit, [next(one for one in audit.findings if one.attribute == "disabled veteran")]))
    assert chart.attribute == "disabled veteran"
    assert with_groups_drawn(audit, chart, {"veteran": ["Yes"]}) == chart
    assert with_groups_drawn(audit, chart, {"disabled veteran": ["Yes"]}).categories == ["Yes"]


def test_each_cell_of_an_intersection_leads_to_the_people_whose_rate_it_shows(audit, people):
    (heat_map,) = charts(measure_blocks(audit, audit.input.groupings[-1].name, "demographic_parity"))[:1]
    hired = people.groupby(people["veteran"] + " × " + people["disabled veteran"])["hired"].mean()
    for row, column in np.ndindex(3, 3):
        assert heat_map.values[row][column] == pytest.approx(hired[who_is_at(audit, heat_map, (row, column)).group])


def test_segments_are_not_taken_for_the_groups_whose_names_they_share(audit):
    whole = next(chart for chart in charts(segment_blocks(audit, "veteran")) if chart.category_label == "referred")
    chart = with_groups_drawn(audit, whole, {"veteran": ["Yes"]})
    assert chart.categories == whole.categories and [series.name for series in chart.series] == ["Yes"]
    assert who_is_at(audit, chart, (chart.categories.index("Once"), 0)) == Who("Yes", {"referred": "Once"})
    assert who_is_at(audit, chart, (chart.categories.index("Overall"), 0)) == Who("Yes")


def test_a_stratum_is_not_taken_for_a_segment_of_the_same_name(audit):
    (strata,) = [section for section in SECTIONS if section.key == "strata"]
    chart = charts(strata.blocks(audit, ["veteran"]))[0]
    assert who_is_at(audit, chart, (0, 0)) == Who(chart.series[0].name)


@pytest.mark.parametrize("name", NAMES)
def test_whatever_is_drawn_for_one_attribute_claims_no_other(audit, name):
    blocks = walk([block for section in SECTIONS for block in section.blocks(audit, [name])])
    assert {block.attribute for block in blocks if isinstance(block, Chart | Grid)} == {name, None}

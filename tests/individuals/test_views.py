import pytest

from fairdash.audit import Audit
from fairdash.charts.spec import HeatMap
from fairdash.engine.batch import run_audit
from fairdash.views.blocks import Grid, Notice, walk
from fairdash.views.individuals import causal, risk

SECTIONS = (*risk.SECTIONS, *causal.SECTIONS)
METRICS = [key for section in SECTIONS for key in section.metrics]


@pytest.fixture
def audit(people, plan, rule):
    plan = plan.replace(attributes={"sex": {"influences": ["income"]}}, model={"stand_in": True})
    return run_audit(people, plan, rule, only=METRICS)


def test_every_section_reads_the_same_from_a_saved_result(audit):
    reopened = Audit.from_json(audit.to_json())
    for section in SECTIONS:
        assert section.blocks(audit)
        assert section.blocks(reopened) == section.blocks(audit)


def test_the_table_and_heat_map_hold_the_figures(audit, people, rule):
    blocks = list(walk(risk.RISK.blocks(audit)))
    table = next(block for block in blocks if isinstance(block, Grid))
    assert [row[0] for row in table.rows] == ["sex", "race", "All together"]
    assert table.rows[1][2].value == audit.find(risk.DR, "all_groups", "race").value
    (heat_map,) = (block for block in blocks if isinstance(block, HeatMap))
    own = people[people["race"] == "B"]
    expected = ((rule(own.assign(race="C")) >= 0.5) != (own["score"] >= 0.5)).mean()
    assert heat_map.values[heat_map.rows.index("B")][heat_map.columns.index("C")] == pytest.approx(expected)


def test_caveats_stand_beside_the_figures(audit):
    def warnings(section):
        return " ".join(block.text for block in section.blocks(audit) if isinstance(block, Notice))

    assert "not the audited system" in warnings(risk.STAND_IN_RISK)
    assert "Assumes that “sex” causes" in warnings(causal.SECTIONS[0])


def test_sections_are_empty_without_a_system(people, plan):
    audit = run_audit(people, plan, only=METRICS)
    assert [section.blocks(audit) for section in SECTIONS] == [[]] * 4

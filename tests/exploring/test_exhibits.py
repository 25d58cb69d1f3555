from dataclasses import replace

import pytest

from fairdash import Plan
from fairdash.audit import Audit
from fairdash.charts.spec import Chart
from fairdash.errors import InputError
from fairdash.views.blocks import Notice, Paragraph
from fairdash.views.breakdown.periods import period_blocks
from fairdash.views.breakdown.stages import stage_blocks
from fairdash.views.chart_groups import Who, who_is_at, with_groups_drawn
from fairdash.views.exhibits import exhibit_blocks, exhibit_of
from fairdash.views.gaps.parity import measure_blocks
from fairdash.views.overview import compare


def first_chart(blocks):
    return next(block for block in blocks if isinstance(block, Chart))


def rates_chart(audit):
    return first_chart(measure_blocks(audit, "race", "demographic_parity"))


def test_exhibits_keep_their_order_and_are_redrawn_under_new_words_and_rows(hiring, applications, finished):
    audit = finished(hiring)
    look = {"title": "Who is hired", "note": "See §4.", "size": "column", "groups": {"race": ("Asian", "White")}}
    rates = exhibit_of(audit, rates_chart(audit), "parity", "race").model_copy(update=look)
    matrix = exhibit_of(audit, compare.matrix(audit, ["race", "sex"]), "compare")
    hiring.change_report(audit, exhibits=[matrix, rates])
    hiring.change_plan(wording={"positive": "taken on", "names": {"race": "origin"}}, filter={"job": ["Nurse"]})
    reopened = Audit.from_json(finished(hiring).to_json())
    assert Plan.from_toml(reopened.plan.to_toml()).report.exhibits == (matrix, rates)

    first, second, note = exhibit_blocks(reopened)
    assert (first.title, second.title) == ("Exhibit 1. Protected attributes side by side", "Exhibit 2. Who is hired")
    assert note == Paragraph("See §4.") and second.size == "column" and "Nurse" in second.scope
    assert "taken on" in second.caption and "2 of 4 groups" in second.caption
    hired = (applications.query("job == 'Nurse'").set_index("race")["status"] == "Hired").groupby("race").mean()
    assert list(second.series[0].values) == pytest.approx([hired["White"], hired["Asian"]])


def test_an_exhibit_whose_attribute_has_gone_says_so_without_naming_it(hiring):
    audit = hiring.audit()
    hiring.change_report(audit, exhibits=[exhibit_of(audit, rates_chart(audit), "parity", "race")])
    hiring.change_plan(protected=["sex"], attributes={})
    (notice,) = exhibit_blocks(hiring.audit())
    assert isinstance(notice, Notice) and "race" not in notice.text


def test_a_chart_of_a_slice_or_of_other_figures_is_no_exhibit(hiring):
    audit = hiring.audit()
    with pytest.raises(InputError, match="cannot be redrawn"):
        exhibit_of(audit, replace(rates_chart(audit), categories=list("ABCD")))
    hiring.jobs.open_on({"job": ("Nurse",)})
    with pytest.raises(InputError, match="of a slice"):
        exhibit_of(hiring.audit(), rates_chart(hiring.audit()))


def test_a_mark_leads_to_its_group_and_part_even_when_fewer_groups_are_drawn(hiring, finished):
    audit = finished(hiring)
    drawn = {"race": ["Asian"], "sex": ["Male"]}
    charts = [rates_chart(audit), first_chart(stage_blocks(audit, "race")), first_chart(period_blocks(audit, "race"))]
    rates, stages, periods = (with_groups_drawn(audit, chart, drawn) for chart in charts)
    assert who_is_at(audit, rates, (0, 0)) == Who("Asian")
    assert who_is_at(audit, stages, (1, 0)) == Who("Asian", {"stage": "Interview"})
    assert who_is_at(audit, periods, (4, 0)) == Who("Asian", {"applied": "2024-Q1"})


def test_a_cell_holds_the_widest_gap_and_opens_on_its_groups(hiring, applications):
    audit = hiring.audit()
    hired = (applications.query("race != 'Not given'").set_index("race")["status"] == "Hired").groupby("race").mean()
    widest = next(headline for headline in compare.rows_of(audit) if headline.form == "max_pairwise")
    (gauge,) = compare.matrix(audit, ["race"]).cells[compare.rows_of(audit).index(widest)]
    assert gauge.value == pytest.approx(hired.max() - hired.min())
    sentence, _, chart = compare.opened(audit, widest, "race")
    assert f"{hired.idxmax()} against {hired.idxmin()}" in sentence.text
    assert sorted(chart.series[0].values) == pytest.approx(sorted(hired))

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan, run_audit
from fairdash.audit import Audit
from fairdash.charts.screen import screen_figure
from fairdash.charts.spec import Chart, Lines
from fairdash.engine.batch import open_context
from fairdash.export.publication.suppression import suppress
from fairdash.metrics.scores.residuals import residual_table
from fairdash.views.blocks import Bullets, Grid, Notice, Paragraph, walk
from fairdash.views.scores.cutoff_explorer import cutoff_explorer
from fairdash.views.scores.dial import Dial
from fairdash.views.scores.protected_share import PROTECTED_SHARE
from fairdash.views.scores.residuals import RESIDUALS
from fairdash.views.scores.sweep import cutoff_table
from fairdash.views.scores.thresholds import DISTANCES, THRESHOLDS

SECTIONS = (PROTECTED_SHARE, THRESHOLDS, RESIDUALS)
EVERY_MEASURE = [*PROTECTED_SHARE.metrics, *DISTANCES, *RESIDUALS.metrics]
WITHOUT_FORESTS = EVERY_MEASURE[1:]


def applicants(rows=800, seed=0):
    random = np.random.default_rng(seed)
    area, merit, noise, luck = random.standard_normal((4, rows))
    return pd.DataFrame(
        {
            "group": np.where(area + noise > 0, "A", "B"),
            "area": area,
            "merit": merit,
            "score": area + merit,
            "repaid": (area + merit + luck > 0).astype(int),
        }
    )


def plan_for(**changes):
    keys = {
        "protected": ["group"],
        "positive_is": "favourable",
        "features": ["area", "merit"],
        "score": {"column": "score", "cutoff": 0.25},
        "outcome": {"column": "repaid", "positive": [1]},
        "attributes": {"group": {"reference": "A"}},
    }
    return Plan(**keys | changes)


def words(blocks):
    texts = [b.text for b in walk(blocks) if isinstance(b, Paragraph | Notice)]
    return " ".join(texts + [item for b in walk(blocks) if isinstance(b, Bullets) for item in b.texts()])


def every_block(audit):
    """What the report and the pages show, with each chart drawn and each table written out."""
    blocks = [block for section in SECTIONS for block in section.blocks(audit)]
    for name in (grouping.name for grouping in audit.input.groupings):
        blocks += [chart for section in SECTIONS for chart in section.further_charts(audit, name, None)]
        if explorer := cutoff_explorer(audit, None, name, None, lambda each: audit.grouping(each).groups):
            blocks += cutoff_table(audit, None, name, explorer.start)
        if dial := Dial.of(audit, name):
            blocks += [Paragraph(stop.sentence) for track in dial.explorer(None).tracks for stop in track.stops]
    for block in walk(blocks):
        if isinstance(block, Chart):
            screen_figure(block)
        elif isinstance(block, Grid):
            assert block.text()
    return blocks


@pytest.fixture(scope="module")
def audit():
    return run_audit(applicants(), plan_for(), only=EVERY_MEASURE)


@pytest.fixture(scope="module")
def compas(shared):
    plan = Plan(
        protected=["race", "sex", "age"],
        positive_is="adverse",
        features=["priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count", "c_charge_degree"],
        score={"column": "decile_score", "cutoff": 5},
        attributes={"race": {"reference": "Caucasian"}},
    )
    return run_audit(shared / "compas.csv", plan, only=EVERY_MEASURE)


@pytest.mark.parametrize(
    ("name", "direct", "with_proxies"), [("race", 0.10, 0.31), ("sex", 0.003, 0.26), ("age", 0.16, 0.41)]
)
def test_compas_shares(compas, name, direct, with_proxies):
    ladder = [compas.find("r2_prot", form, name).value for form in ("direct", "with_proxies", "ceiling")]
    assert ladder[:2] == [pytest.approx(direct, abs=0.01), pytest.approx(with_proxies, abs=0.03)]
    assert ladder == sorted(ladder)
    assert compas.find("r2_prot", "with_proxies").value > ladder[1]


def test_the_direct_share_does_not_depend_on_the_features():
    audits = (
        run_audit(applicants(300), plan_for(features=some), only=["r2_prot"]) for some in ([], ["area"], ["merit"])
    )
    shares = {(row.value, row.low, row.high) for audit in audits for row in audit.select("r2_prot", "direct")}
    assert len(shares) == 1


def test_compas_gap_and_what_residualising_gives_away(compas):
    row = compas.find("ks", "score", "race", "African-American")
    assert (row.value, row.extra["cutoff"]) == (pytest.approx(0.240200, abs=1e-6), 5)
    assert "easier to guess “race”" in words(RESIDUALS.blocks(compas, ["race"]))
    assert "sits at the ceiling" in words(PROTECTED_SHARE.blocks(compas))


def test_a_publication_draws_no_curve_of_scores(compas):
    assert not any(isinstance(block, Lines) for block in walk(every_block(suppress(compas, 30).audit)))


def test_a_saved_result_shows_the_same_without_the_data(audit):
    assert every_block(Audit.from_json(audit.to_json())) == every_block(audit)
    assert "One feature clearly acts as a proxy for “group”: “area”" in words(PROTECTED_SHARE.blocks(audit))


def test_attributes_are_ranked_only_where_their_ranges_are_apart(compas):
    def told(low_for_age):
        ends = {"age": (low_for_age, 0.45), "race": (0.25, 0.35)}
        results = tuple(
            replace(row, low=ends[row.attribute][0], high=ends[row.attribute][1])
            if (row.metric, row.form) == ("r2_prot", "with_proxies") and row.attribute in ends
            else row
            for row in compas.results
        )
        return words(PROTECTED_SHARE.blocks(replace(compas, results=results), ["race", "age"]))

    assert "“age” explains more than “race”" in told(0.36)
    assert "cannot be ranked" in told(0.34)


@pytest.mark.parametrize("when", [">=", ">", "<=", "<"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_sweep_holds_the_exact_cutoff_and_the_widest_gap(when, decimals):
    frame = applicants().round({"score": decimals})
    plan = plan_for(features=[], score={"column": "score", "cutoff": 0.25, "positive_when": when})
    result = run_audit(frame, plan, only=["ks"])
    sweep, ks = result.detail("thresholds.sweep", "group"), result.find("ks", "score", "group", "B")
    for row in sweep.iloc[::7].itertuples():
        assert (
            row.selected
            == frame[frame["group"] == row.group]["score"].to_frame().eval(f"score {when} {row.cutoff}").sum()
        )
    rates = sweep.assign(rate=sweep["selected"] / sweep["n"]).pivot(index="cutoff", columns="group", values="rate")
    assert (rates["A"] - rates["B"]).abs()[ks.extra["cutoff"]] == pytest.approx(ks.value)
    assert 0.25 in rates.index
    assert len(rates) < 130
    totals = [
        result.detail(name, "group").groupby("cutoff")["selected"].sum()
        for name in ("thresholds.sweep", "thresholds.residual_sweep")
    ]
    assert totals[1].to_numpy() == pytest.approx(totals[0].to_numpy())


def test_a_counts_file_gives_the_same_sweep_and_says_why_it_has_no_residuals():
    frame = applicants().round({"score": 0})[["group", "score"]]
    plan = plan_for(features=[], outcome=None)
    expanded = run_audit(frame, plan, only=EVERY_MEASURE)
    counted = run_audit(frame.value_counts().reset_index(), plan.replace(count="count"), only=EVERY_MEASURE)
    for key in DISTANCES:
        assert counted.select(key, "score") == expanded.select(key, "score")
        assert "individual rows" in counted.find(key, "residual", "group", "B").note
    assert counted.detail("thresholds.sweep", "group").equals(expanded.detail("thresholds.sweep", "group"))
    assert "individual rows" in counted.skipped["r2_prot"]
    assert every_block(counted)


def test_the_download_bears_out_the_figures(audit):
    frame = applicants()
    with open_context(frame, plan_for()) as context:
        table = residual_table(context)
    before = frame["score"] >= 0.25
    after = table["residual_group"].rank(ascending=False) <= before.sum()
    assert table["positive_after_group"].tolist() == after.tolist()
    assert audit.find("residual_accuracy", "score", "group").value == pytest.approx((before == frame["repaid"]).mean())
    assert audit.find("residual_accuracy", "residual", "group").value == pytest.approx(
        (after == frame["repaid"]).mean()
    )
    in_b = frame["group"] == "B"
    assert audit.find("changed_decisions", "gains", "group", "B").extra["count"] == (after & ~before)[in_b].sum()
    assert audit.find("changed_decisions", "loses", "group", "B").value == pytest.approx((before & ~after)[in_b].mean())
    assert audit.find("changed_decisions", "any", "group").extra["count"] == (before != after).sum()


def test_gains_are_towards_the_favourable_decision():
    gains = {
        meaning: run_audit(applicants(), plan_for(positive_is=meaning, features=[]), only=["changed_decisions"])
        .find("changed_decisions", "gains", "group", "B")
        .extra["count"]
        for meaning in ("favourable", "adverse")
    }
    assert gains["favourable"] > gains["adverse"] == 0


def test_the_download_names_people_by_identifier_and_row():
    frame = applicants(200).assign(site=["x", "y"] * 100, case=[f"{n:05}" for n in range(200)])
    frame.loc[3, "group"] = None
    with open_context(frame, plan_for(filter={"site": ["y"]}, identifier="case")) as context:
        table = residual_table(context)
    assert table["case"].tolist() == frame["case"][1::2].tolist()
    assert table["row"].tolist() == list(range(2, 201, 2))
    assert table["score"].tolist() == frame["score"][1::2].tolist()
    assert table[table["residual"].isna()]["row"].tolist() == [4]
    with open_context(frame.head(20), plan_for()) as context, pytest.raises(InputError, match="at least 50"):
        residual_table(context)


def test_a_gap_that_residualising_widens_gets_a_warning():
    frame = pd.DataFrame(
        {"group": np.repeat(["A", "B"], 20_000), "score": np.repeat([1, 0, 1, 0], [2000, 18000, 2400, 17600])}
    )
    result = run_audit(frame, plan_for(features=[], outcome=None), only=WITHOUT_FORESTS)
    assert [result.find("ks", form, "group", "B").value for form in ("score", "residual")] == pytest.approx(
        [0.02, 0.88]
    )
    assert "grows for “B” (from 2.0 to 88.0 points)" in words(RESIDUALS.blocks(result))


ODD_TABLES = {
    "two rows": lambda frame: frame.groupby("group").head(1),
    "constant score": lambda frame: frame.assign(score=1.0),
    "infinities": lambda frame: frame.assign(score=frame["score"].mask(frame["merit"] > 1, np.inf), area=np.inf),
    "huge numbers": lambda frame: frame.assign(score=frame["score"] * 1e300, area=frame["area"] * 1e300),
    "tiny numbers": lambda frame: frame.assign(score=frame["score"] * 1e-300, area=frame["area"] * 1e-300),
    "a group without scores": lambda frame: frame.assign(score=frame["score"].mask(frame["group"] == "B")),
    "a reference without scores": lambda frame: frame.assign(score=frame["score"].mask(frame["group"] == "A")),
    "the score is the group": lambda frame: frame.assign(score=(frame["group"] == "A") * 1.0),
    "a feature is the group": lambda frame: frame.assign(area=frame["group"]),
    "an identifier and gaps": lambda frame: frame.assign(
        area=frame.index.map("id{}".format), merit=frame["merit"][::2]
    ),
    "one outcome": lambda frame: frame.assign(repaid=1),
    "only small groups": lambda frame: frame.assign(group=np.resize(list("ABCDEFGHIJKL"), len(frame))),
    "a group of one": lambda frame: frame.assign(group=["B"] + ["A"] * (len(frame) - 1)),
}


@pytest.mark.parametrize("change", ODD_TABLES.values(), ids=ODD_TABLES)
def test_odd_tables_give_a_value_or_a_reason(change):
    result = run_audit(change(applicants(150)), plan_for(), only=EVERY_MEASURE)
    assert set(result.computed) == set(EVERY_MEASURE)
    assert all(row.note if row.value is None else 0 <= row.value <= 1 for row in result.results)
    assert every_block(result)


def test_an_audit_without_features_loads_no_heavy_library():
    script = """
import sys, pandas, fairdash
frame = pandas.DataFrame({"age": range(100), "sex": list("FM") * 50, "score": range(100)})
plan = fairdash.Plan(protected=["age", "sex"], positive_is="adverse", score={"column": "score", "cutoff": 50})
audit = fairdash.run_audit(frame, plan, only=sys.argv[1:])
assert audit.find("r2_prot", "direct", "age").value > 0.99
assert "features" in audit.find("r2_prot", "with_proxies", "age").note
assert not {"xgboost", "sklearn"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script, *EVERY_MEASURE], check=False).returncode == 0

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fairdash import Audit, InputError
from fairdash.export.publication.suppression import suppress
from fairdash.stats.gaps.parity import FORMS
from fairdash.views.blocks import Grid, walk
from fairdash.views.gaps import impact, local_law_144, parity, subgroups
from fairdash.views.like_with_like import strata

SECTIONS = [section for view in (parity, impact, local_law_144, strata, subgroups) for section in view.SECTIONS]
OUTCOME = {"column": "outcome", "positive": [1]}


def ratio(audit, group, form="vs_highest"):
    return audit.find("impact_ratio", form, "group", group)


def everything_shown(audit):
    blocks = [block for section in SECTIONS for block in walk(section.blocks(audit))]
    return repr([block.text() if isinstance(block, Grid) else block for block in blocks] + list(audit.findings))


def test_compas_error_rates_are_propublicas(compas):
    for group, (tn, fp, fn, tp) in {
        "African-American": (990, 805, 532, 1369),
        "Caucasian": (1139, 349, 461, 505),
    }.items():
        for rate, hits, misses in [
            ("false_positive_rate", fp, tn),
            ("false_negative_rate", fn, tp),
            ("precision", tp, fp),
        ]:
            row = compas.find(rate, None, "race", group)
            assert (row.extra["count"], row.n, row.value) == (hits, hits + misses, hits / (hits + misses))


@pytest.mark.parametrize(
    ("measure", "gap"),
    [
        ("predictive_equality", 805 / 1795 - 349 / 1488),
        ("equal_opportunity", 1369 / 1901 - 505 / 966),
        ("predictive_parity", 1369 / 2174 - 505 / 854),
    ],
)
def test_gaps_in_error_rates_are_propublicas(audit_counts, measure, gap):
    rows = [("Black", 0, 805, 1795), ("Black", 1, 1369, 1901), ("White", 0, 349, 1488), ("White", 1, 505, 966)]
    audit = audit_counts(rows, ["group", "outcome"], outcome=OUTCOME)
    assert audit.find(measure, "max_pairwise", "group").value == pytest.approx(gap)


def test_conditional_parity_is_the_largest_weighted_difference_within_strata(audit_counts):
    rows = [("A", "x", 60, 100), ("A", "y", 60, 300), ("B", "x", 50, 100), ("B", "y", 10, 100), ("C", "x", 90, 300)]
    audit = audit_counts([*rows, ("C", "y", 10, 50)], ["group", "job"], strata=["job"])
    weights = np.array([100 * 300 / 400, 300 * 50 / 350])
    expected = np.average([0.6 - 0.3, 0.2 - 0.2], weights=weights)
    assert audit.find("conditional_statistical_parity", None, "group").value == pytest.approx(expected)


def test_a_gap_within_strata_is_found_for_a_group_that_leads_a_third_overall(audit_counts):
    rows = [("A", "x", 800, 1000), ("A", "y", 600, 3000), ("B", "x", 50, 500), ("B", "y", 25, 500)]
    audit = audit_counts([*rows, ("C", "x", 660, 1100), ("C", "y", 45, 900)], ["group", "job"], strata=["job"])
    assert any(found.group == "C" and "Within job" in found.claim for found in audit.findings)


def test_compas_gaps_and_ratios(compas):
    expected = {
        "race": [0.169434, 0.250251, 0.172356, 0.378654, 0.171062],
        "age_cat": [0.019609, 0.209800, 0.137269, 0.403368, 0.268912],
    }
    for name, gaps in expected.items():
        assert [compas.find("demographic_parity", form, name).value for form in FORMS] == pytest.approx(gaps, abs=1e-6)
    ratios = [
        compas.find("impact_ratio", form, "race", "African-American").value for form in ("vs_reference", "vs_highest")
    ]
    assert ratios == pytest.approx([0.632, 0.521], abs=5e-4)
    assert compas.find("shortfall", None, "race", "African-American").value == pytest.approx(3696 * 1600 / 2454 - 1522)


def test_cells_of_two_and_four_people_do_not_set_the_widest_gap(compas):
    widest = compas.find("demographic_parity", "max_pairwise", "race × sex")
    assert widest.value < 0.5
    assert "“Asian × Female”" in widest.note
    assert compas.find("positive_rate", None, "race × sex", "Asian × Female").extra["small"]


def test_berkeley_odds_ratio_and_reversal(berkeley):
    assert 1 / berkeley.find("stratified_odds_ratio", None, "Gender", "Female").value == pytest.approx(0.9047, abs=1e-4)
    difference = berkeley.find("stratified_difference", None, "Gender", "Female")
    assert difference.extra["pooled"] == pytest.approx(557 / 1835 - 1198 / 2691)
    assert difference.extra["pooling"] == "reverses"
    assert "Pooling misleads" in everything_shown(berkeley)


def test_hmda_denials(hmda):
    denied = {row.group: (row.extra["count"], row.n) for row in hmda.select("positive_rate")}
    assert [denied[group] for group in ("White", "Black or African American", "Asian")] == [
        (109, 410),
        (18, 67),
        (30, 91),
    ]
    assert hmda.find("unknown", attribute="derived_race").value == 603
    assert "in “Black or African American” less that in “White” is" in everything_shown(hmda)


def test_p_values_are_fishers_with_holm_across_groups(audit_counts):
    table = [("A", 120, 200), ("B", 45, 100), ("C", 48, 100), ("D", 51, 100)]
    audit = audit_counts(table)
    rows = [ratio(audit, group, "vs_reference") for group in "BCD"]
    expected = [stats.fisher_exact([[hits, size - hits], [120, 80]]).pvalue for _, hits, size in table[1:]]
    assert [row.p for row in rows] == pytest.approx(expected)
    assert [row.extra["p_holm"] for row in rows] == pytest.approx(multipletests(expected, method="holm")[1])
    assert [row.value for row in rows] == pytest.approx([0.75, 0.8, 0.85])
    assert [row.extra["under_four_fifths"] for row in rows] == [True, False, False]


def test_unknown_people_are_counted_and_left_out(audit_groups):
    audit = audit_groups({"group": ["A", "A", "B", "B", "", None], "decision": [1, 0, 1, 0, 0, 0]})
    assert (ratio(audit, "B").value, audit.find("unknown", attribute="group").value) == (1, 2)
    for section in (parity.PARITY, impact.IMPACT):
        with_captions = [block for block in walk(section.blocks(audit)) if hasattr(block, "caption")]
        assert all("unknown: 2 people" in block.caption for block in with_captions)


def test_words_as_decisions(audit_groups):
    table = {"group": list("AABB"), "decision": ["yes", "yes", "yes", "no"]}
    assert ratio(audit_groups(table, decision={"column": "decision", "positive": ["yes"]}), "B").value == 0.5


def test_a_ratio_to_a_rate_of_zero_is_undefined(audit_counts):
    audit = audit_counts([("A", 0, 2), ("B", 1, 2)], attributes={"group": {"reference": "A"}})
    assert (ratio(audit, "B", "vs_reference").value, ratio(audit, "A").value) == (None, 0)
    nobody = audit_counts([("A", 0, 2), ("B", 0, 2)])
    assert nobody.find("demographic_parity", "max_pairwise", "group").value == 0
    assert [row.value for row in nobody.select("impact_ratio")] == [None] * 4


def test_an_undefined_rate_makes_an_undefined_gap(audit_groups):
    audit = audit_groups({"group": list("AABB"), "decision": [1, 0, 0, 0], "outcome": [1, 0, 0, 0]}, outcome=OUTCOME)
    assert audit.find("true_positive_rate", None, "group", "B").value is None
    assert [row.value for row in audit.select("equal_opportunity") + audit.select("equalised_odds")] == [None] * 10
    assert "positive outcome" in everything_shown(audit)


def test_none_and_all_of_five(audit_counts):
    intervals = [(row.low, row.high) for row in audit_counts([("A", 0, 5), ("B", 5, 5)]).select("positive_rate")]
    np.testing.assert_allclose(intervals, [(0, 0.434), (0.566, 1)], atol=5e-4)


@pytest.mark.parametrize(("first", "second"), [(1, 2), ("None", "NA")])
def test_codes_and_words_for_missing_are_labels(audit_counts, first, second):
    audit = audit_counts([(first, 2, 8), (second, 2, 4)], attributes={"group": {"reference": second}})
    assert ratio(audit, str(first), "vs_reference").value == 0.5


def test_the_outcome_cannot_be_protected(audit_groups):
    with pytest.raises(InputError, match="is the outcome"):
        audit_groups({"outcome": [0, 1], "decision": [0, 1]}, protected=["outcome"], outcome=OUTCOME)


def test_an_empty_cell_has_no_rate_and_no_p_value(audit_counts):
    rows = [("A", "x", 3, 9), ("A", "y", 4, 8), ("B", "x", 1, 7)]
    audit = audit_counts(rows, ["group", "sex"], protected=["group", "sex"], intersections=[["group", "sex"]])
    empty = [row for row in audit.results if row.group == "B × y"]
    assert {(row.value, row.p, row.note) for row in empty} == {(None, None, "Nobody is in this group.")}
    assert "nobody" in everything_shown(audit)


def test_a_row_without_a_decision_is_reported(audit_groups):
    audit = audit_groups({"group": list("AABB"), "decision": [1, None, 1, 1]})
    assert ratio(audit, "A").value == 1
    assert [(entry.reason, entry.people) for entry in audit.input.left_out] == [("No decision", 1)]


def new_york(audit_counts, **law):
    rows = [
        ("Male", "White", 660, 1380),
        ("Female", "White", 555, 1181),
        ("Male", "Other", 7, 10),
        ("", "White", 9, 20),
    ]
    return audit_counts(
        rows, ["sex", "race"], protected=["sex", "race"], local_law_144={"sex": "sex", "race": "race"} | law
    )


def test_local_law_144_counts_every_category_unless_it_is_excluded(audit_counts):
    audit = new_york(audit_counts)
    women = audit.find("local_law_144", "selection", "sex", "Female")
    assert (women.value, women.extra["unknown"]) == (pytest.approx(0.979, abs=5e-4), 20)
    assert audit.find("local_law_144", "selection", "race", "White").value == pytest.approx(1224 / 2581 / 0.7)

    audit = new_york(audit_counts, exclude_under_2_percent=True, reason="Ten applicants")
    assert audit.find("local_law_144", "selection", "race", "White").value == 1
    grids = [block for block in local_law_144.LOCAL_LAW_144.blocks(audit) if isinstance(block, Grid)]
    by_race = next(grid for grid in grids if grid.title.endswith("by race/ethnicity"))
    assert by_race.text()[1][:5] == ["Other", "10", "7", "70.0%", "excluded"]
    assert "Ten applicants" in by_race.text()[-1][0]


@pytest.mark.parametrize(("positive_is", "rates", "sign"), [("favourable", [0, 2 / 3], 1), ("adverse", [2 / 3, 0], -1)])
def test_scores_are_read_from_the_persons_side(audit_groups, positive_is, rates, sign):
    table = {"group": list("AAABBB"), "score": [1, 2, 3, 3, 4, 5]}
    audit = audit_groups(table, decision=None, score={"column": "score"}, positive_is=positive_is)
    assert [row.value for row in audit.select("scoring_rate")] == rates
    assert audit.find("standardised_mean_difference", None, "group", "B").value == pytest.approx(2 * sign)


FULL_PLAN = {
    "protected": ["group", "sex"],
    "intersections": [["group", "sex"]],
    "features": ["years"],
    "strata": ["site"],
    "score": {"column": "score"},
    "outcome": OUTCOME,
    "local_law_144": {"sex": "sex", "race": "group"},
    "min_group_size": 5,
}


def odd_table(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([4, 9, 40, 300]))

    def column(*choices):
        return rng.choice(np.array(choices[rng.integers(len(choices))], dtype=object), rows)

    table = pd.DataFrame(
        {
            "group": column(["a", "b"], ["a", "a", "a", "b", "b", "c", None]),
            "sex": column(["f", "m"], ["f", "m", "m", None]),
            "site": column(["one"], list("pqr"), list(range(50))),
            "years": column([1], [0, 1, 2, 5, None], list(range(40))),
            "score": column([0.1], [0, 1], [1, 2, 3, np.inf, -np.inf, None], [1e308, -1e308, 0]),
            "decision": column([0], [1], [0, 1], [0, 1], [0, 0, 1, None]),
            "outcome": column([0], [1], [0, 1], [0, 1, None]),
        }
    )
    table.loc[:1, ["group", "sex", "decision", "outcome", "score"]] = [["a", "f", 1, 1, 0.1], ["b", "m", 1, 1, 0.1]]
    return table


def figures(audit, rename=lambda group: group):
    return {
        (row.metric, row.form, row.attribute, row.group and rename(row.group)): pytest.approx(
            [row.value, row.low, row.high, row.p, row.n, row.extra.get("chance")], abs=1e-9
        )
        for row in audit.results
    }


@pytest.mark.parametrize("seed", range(25))
def test_odd_tables_give_values_or_reasons_and_every_view_draws(audit_groups, seed):
    audit = audit_groups(odd_table(seed), **FULL_PLAN)
    for row in audit.results:
        assert row.value is not None or row.note
        if row.low is not None:
            assert row.low - 1e-9 <= row.value <= row.high + 1e-9, row
    shown = everything_shown(audit)
    assert not {"nan", "None"} & set(shown.replace("=None", "").replace("None,", "").replace("None]", "").split())
    assert everything_shown(Audit.from_json(audit.to_json())) == shown
    assert everything_shown(suppress(audit, 4).audit)


@pytest.mark.parametrize("seed", range(8))
def test_counts_files_and_row_order_change_nothing(audit_groups, seed):
    table = odd_table(seed)
    table["people"] = np.random.default_rng(seed).integers(1, 6, len(table))
    expanded = table.loc[table.index.repeat(table["people"])].sample(frac=1, random_state=seed)
    assert figures(audit_groups(table, count="people", **FULL_PLAN)) == {
        key: approximate.expected for key, approximate in figures(audit_groups(expanded, **FULL_PLAN)).items()
    }


@pytest.mark.parametrize("seed", range(8))
def test_group_names_change_no_figure(audit_groups, seed):
    table, swap = odd_table(seed), str.maketrans("abc", "zyx")
    renamed = table.assign(group=table["group"].map(lambda group: group and group.translate(swap), na_action="ignore"))
    before, after = (
        audit_groups(frame, **FULL_PLAN, attributes={"group": {"reference": reference}, "sex": {"reference": "f"}})
        for frame, reference in ((table, "a"), (renamed, "z"))
    )
    found = figures(after)
    for key, expected in figures(before, lambda group: group.translate(swap)).items():
        if key[0] != "hidden_subgroup":
            assert found[key].expected == expected, key

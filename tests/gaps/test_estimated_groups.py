import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pypdf import PdfReader

from fairdash import InputError, Plan, run_audit
from fairdash.data.dataset import prepare
from fairdash.data.estimated.suggestions import suggest_names, suggest_probabilities
from fairdash.data.reading import table_from_frame
from fairdash.data.samples import car_loans
from fairdash.export.documents.pdf import report_pdf
from fairdash.export.workbook import workbook
from fairdash.plan.model import with_uploads

COLUMNS = {"White": "pr_white", "Black": "pr_black", "Other": "pr_other"}
PLAN = Plan(
    protected=["race"],
    positive_is="adverse",
    decision={"column": "denied", "positive": [1]},
    attributes={"race": {"probabilities": COLUMNS, "reference": "White"}},
)
RATES = ["positive_rate", "rate_difference", "rate_ratio", "shortfall", "estimated_gap", "estimate_check"]
SURGEO_ORDER = ["white", "black", "hispanic", "api", "native", "multiple"]


def applicants(size=6000, seed=0):
    """Black applicants are denied 20 points more often, and the probabilities are right on average."""
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet([1.2, 0.6, 0.4], size)
    group = (rng.random((size, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    table = pd.DataFrame(chances, columns=list(COLUMNS.values()))
    score = rng.normal(size=size) + 0.5 * (group == 1)
    denied = (rng.random(size) < 0.2 + 0.2 * (group == 1)).astype(int)
    return table.assign(
        truth=np.array(list(COLUMNS))[group], denied=denied, score=score, sex=rng.choice(["F", "M"], size)
    )


def probabilities(frame, uploads=None, **estimate):
    plan = Plan(protected=["race"], positive_is="adverse", attributes={"race": {"estimate": estimate}})
    data = prepare(table_from_frame(pd.DataFrame(frame), plan.file), with_uploads(plan, uploads or {}))
    return data.attributes[0].membership.probabilities


def test_each_method_is_what_its_name_says_and_only_regression_finds_the_whole_gap():
    table = applicants()
    audit, chances = run_audit(table, PLAN, only=RATES), table[list(COLUMNS.values())]
    fit = sm.OLS(table["denied"], chances).fit(cov_type="HC0").t_test([-1, 1, 0])
    row = audit.find("rate_difference", "positive_rate", "race", "Black")
    assert (row.value, row.extra["se"]) == pytest.approx((fit.effect.item(), fit.sd.item()), rel=1e-3)
    assert row.low < 0.2 < row.high and row.extra["estimated"] and "estimated" in row.note
    by_form = {found.form: found.value for found in audit.select("estimated_gap") if found.group == "Black"}
    weighted = table["denied"] @ chances / chances.sum()
    likeliest = table.groupby(chances.idxmax(axis=1))["denied"].mean()
    sure = table[chances.max(axis=1) > 0.8].groupby(chances.idxmax(axis=1))["denied"].mean()
    for form, rates in (("weighted", weighted), ("most_likely", likeliest), ("over_80", sure)):
        assert by_form[form] == pytest.approx(rates["pr_black"] - rates["pr_white"])
    assert by_form["regression"] == row.value and by_form["weighted"] < 0.1
    assert audit.findings[0].claim.startswith("By estimated race") and audit.findings[0].group == "Black"


def test_probabilities_of_0_and_1_give_the_ordinary_audit():
    table = applicants(900)
    certain = table.assign(**{column: 1.0 * (table["truth"] == group) for group, column in COLUMNS.items()})
    keys = {"protected": ["race", "sex"], "intersections": [["race", "sex"]]}
    recorded = run_audit(table.rename(columns={"truth": "race"}), PLAN.replace(attributes={}, **keys), only=RATES)
    estimated = run_audit(certain, PLAN.replace(**keys), only=RATES)
    rows = recorded.select("positive_rate") + recorded.select("rate_ratio", attribute="race")
    assert len(rows) == 13
    for row in rows:
        assert (estimated.find(*row.key).value, estimated.find(*row.key).n) == (pytest.approx(row.value), row.n)


def test_a_recorded_group_takes_precedence_and_checks_the_estimate():
    table = applicants()
    table["race"] = np.where(table.index < 3000, table["truth"].str.lower(), "Prefer not to say")
    audit, known = run_audit(table, PLAN, only=RATES), table[:3000]
    membership = prepare(table_from_frame(table, PLAN.file), PLAN).attributes[0].membership.probabilities
    assert (membership[:3000, 1] == (known["truth"] == "Black")).all()
    assert membership[3000:, 1] == pytest.approx(table["pr_black"][3000:].to_numpy())
    true, estimated = (
        audit.find("estimate_check", f"decision_{how}", "race", "Black") for how in ("recorded", "estimated")
    )
    rates = known.groupby("truth")["denied"].mean()
    assert true.value == pytest.approx(rates["Black"] - rates["White"]) and estimated.low < true.value < estimated.high
    calibration = audit.detail("estimated.calibration", "race").query("n > 200")
    assert calibration["actual"].to_numpy() == pytest.approx(calibration["predicted"].to_numpy(), abs=0.06)


def test_rows_that_do_not_add_up_are_counted_and_percentages_are_read():
    table = applicants(500)
    percentages = table.assign(**{column: (100 * table[column]).round() for column in COLUMNS.values()})
    assert run_audit(percentages, PLAN, only=RATES).select("positive_rate")[1].value == pytest.approx(
        run_audit(table, PLAN, only=RATES).select("positive_rate")[1].value, abs=0.01
    )
    table.loc[:6, "pr_other"] += 0.5
    table.loc[7:9, "pr_white"] = np.nan
    audit = run_audit(table, PLAN, only=RATES)
    assert audit.grouping("race").unknown == 10 and sum(audit.grouping("race").sizes) == 490
    assert "3 (0.6%) lack a probability" in audit.input.warnings[-1] and "7 (1.4%) have" in audit.input.warnings[-1]


def test_a_group_without_a_column_is_not_counted_among_the_others():
    two = {"race": {"probabilities": {"White": "pr_white", "Black": "pr_black"}}}
    whole, partial = (run_audit(applicants(), plan, only=RATES) for plan in (PLAN, PLAN.replace(attributes=two)))
    assert partial.grouping("race").groups[-1] == "All others"
    assert [row.value for row in partial.select("positive_rate")] == pytest.approx(
        [row.value for row in whole.select("positive_rate")]
    )


def test_a_group_that_is_hardly_predicted_gets_a_reason_and_never_an_impossible_rate():
    for seed in range(10):
        table = applicants(300, seed)
        table["pr_other"] = np.random.default_rng(seed).uniform(0.009, 0.011, 300)
        table["pr_white"] = 1 - table["pr_other"] - table["pr_black"].clip(upper=0.98)
        white, black, other = run_audit(table, PLAN, only=RATES).select("positive_rate")
        assert other.value is None and "too poorly predicted" in other.note and 0 <= white.low <= black.high <= 1


def test_the_sweep_is_the_regression_at_each_cutoff():
    table = applicants(2000)
    plan = PLAN.replace(decision=None, score={"column": "score", "positive_when": ">"})
    sweep = run_audit(table, plan, only=["estimated_score_gap"]).detail("estimated.sweep", "race")
    for _, (group, cutoff, rate) in sweep.dropna()[::17].iterrows():
        fit = sm.OLS(1.0 * (table["score"] > cutoff), table[list(COLUMNS.values())]).fit()
        assert rate == pytest.approx(fit.params[COLUMNS[group]].clip(0, 1))


def test_measures_that_need_recorded_groups_say_so_and_still_serve_the_others():
    plan = PLAN.replace(score={"column": "score"})
    assert "Needs recorded groups" in run_audit(applicants(400), plan, only=["ks"]).skipped["ks"]
    mixed = run_audit(applicants(400), plan.replace(protected=["race", "sex"]), only=["ks"])
    assert {row.attribute for row in mixed.results} == {"sex"}
    with pytest.raises(InputError, match="recorded category"):
        plan.replace(protected=["race", "sex"], local_law_144={"sex": "sex", "race": "race"})


def test_probabilities_and_names_are_recognised():
    table = table_from_frame(
        applicants(200).assign(**{"Last Name": "x", "zip_code": "1", "prob_default": 0.1}), PLAN.file
    )
    assert (
        suggest_probabilities(table_from_frame(applicants(200), PLAN.file)) == COLUMNS == suggest_probabilities(table)
    )
    assert suggest_names(table) == {"surname": "Last Name", "zip": "zip_code"}


@pytest.mark.slow
def test_bisg_and_bifsg_match_surgeo():
    surgeo = pytest.importorskip("surgeo")
    people = car_loans.borrowers(300, np.random.default_rng(0)).query("surname.str.isascii()").reset_index(drop=True)
    people["first"] = np.resize(["Hector", "Mary", "Jamal", "Wei", "John"], len(people))
    theirs = surgeo.SurgeoModel().get_probabilities(people["surname"], people["zip"])[SURGEO_ORDER].to_numpy()
    assert probabilities(people, surname="surname", zip="zip") == pytest.approx(theirs)
    theirs = surgeo.BIFSGModel().get_probabilities(people["first"], people["surname"], people["zip"])[SURGEO_ORDER]
    known = theirs.notna().all(axis=1).to_numpy()
    ours = probabilities(people, surname="surname", first_name="first", zip="zip")
    # First names are smoothed here, which moves a probability a little.
    assert known.mean() > 0.7 and np.abs(ours[known] - theirs[known].to_numpy()).mean() < 0.02


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (("MUNOZ", "02134"), [("Muñoz", "2134"), (" munoz jr. ", "02134-1234"), ("Muñoz, III", "21341234")]),
        (
            ("MUNOZ", "02134"),
            [("Muñoz-Zzyzxq", "021341234"), ("Zzyzxq Muñoz", "2134.0"), ("de la Muñoz", "02134 1234")],
        ),
        (("OBRIEN", "60629"), [("O'Brien", "60629-0001"), ("O’Brien Sr", " 60629"), ("o brien", "606290001")]),
        (("Null", "10001"), [("Null Jr", "10001")]),
    ],
)
def test_names_and_codes_as_people_type_them(clean, typed):
    people = pd.DataFrame([clean, *typed, ("Washington", "30310"), ("Olson", "55001")], columns=["last", "zip"])
    found = probabilities(people, surname="last", zip="zip")
    assert found[1:-2] == pytest.approx(np.tile(found[0], (len(typed), 1)))
    assert not np.allclose(found[0], probabilities(people, surname="last")[0])


def test_what_was_not_matched_is_counted_with_what_was_used_for_it():
    people = {"last": ["Garcia", "Zzyzxq", "", "", "Olson"], "zip": ["00000", "30310", "30310", "", "55001"]}
    estimate = {"race": {"estimate": {"surname": "last", "zip": "zip"}}}
    audit = run_audit(pd.DataFrame(people).assign(denied=[1, 0, 1, 0, 1]), PLAN.replace(attributes=estimate), only=[])
    said = " ".join([*audit.input.set_up, *audit.input.warnings])
    assert "2010 United States census" in said and "3 (60.0%) have a ZIP code that was matched" in said
    assert "2 (40.0%) have a surname that is blank or not in the table, and were given the mix" in said
    assert audit.grouping("race").unknown == 1 and "Zzyzxq" not in audit.to_json()


def test_the_auditors_own_tables_follow_bayes_rule():
    uploads = {
        "n.csv": b"name,Dutch,Other\nDe Vries,90,10\nYilmaz,5,95\n",
        "p.csv": b"area,other,dutch\n1012,300,100\n7,100,900\n",
    }
    people = {"last": ["de vries", "Yılmaz"], "area": ["1012", "007"]}
    keys = {"surname": "last", "zip": "area", "surname_table": "n.csv"}
    found = probabilities(people, uploads, place_table="p.csv", **keys)
    assert found[:, 0] == pytest.approx([0.9 * 0.1 / (0.9 * 0.1 + 0.1 * 0.75), 0.05 * 0.9 / (0.05 * 0.9 + 0.95 * 0.25)])
    with pytest.raises(InputError, match="must have the same groups"):
        probabilities(people, uploads, **keys)
    with pytest.raises(InputError, match="Numbers of people are needed"):
        probabilities(
            people, uploads | {"p.csv": b"area,Dutch,Other\n1012,.2,.8\n7,.9,.1\n"}, place_table="p.csv", **keys
        )


@pytest.mark.slow
def test_the_samples_mark_up_is_found_and_no_name_is_published():
    sample, table = car_loans.SAMPLE, car_loans.car_loans()
    audit = run_audit(table, sample.plan)
    for group, planted in car_loans.PLANTED_MARK_UPS.items():
        row = audit.find("adjusted_difference", "score", "race", group)
        assert row.low < planted < row.high
    assert (audit.findings[0].kind, audit.findings[0].group) == ("clear gap", "Black")
    assert all("estimated" in finding.text for finding in audit.findings)
    report = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(report_pdf(audit)[0])).pages)
    sheets = pd.read_excel(io.BytesIO(workbook(audit)), sheet_name=None, engine="calamine")
    published = report + json.dumps(audit.to_dict(), ensure_ascii=False) + "".join(s.to_csv() for s in sheets.values())
    assert not [name for name in ("Nguyen", "García", "Washington", "Olson") if name in published]
    with pytest.raises(InputError, match="holds names"):
        sample.plan.replace(identifier="surname")


def test_a_first_name_never_rules_a_group_out():
    people = {"last": ["Yazzie", "Olson"], "first": ["Delbert", "Mary"], "zip": ["86515", "55001"]}
    assert probabilities(people, surname="last", first_name="first", zip="zip")[0, 4] > 0.95


def test_a_tract_that_is_not_in_the_table_falls_back_to_the_zip_code_and_then_the_county():
    people = {"last": "Smith", "tract": ["13121999999", "13121999999", "27163999999"], "zip": ["30310", "", ""]}
    found = probabilities(people, surname="last", tract="tract", zip="zip")
    assert found[0] == pytest.approx(probabilities(people, surname="last", zip="zip")[0])
    assert found[1, 1] > 0.5 and found[2, 0] > 0.85
    estimate = {"race": {"estimate": {"surname": "last", "tract": "tract", "zip": "zip"}}}
    audit = run_audit(pd.DataFrame(people).assign(denied=[1, 0, 1]), PLAN.replace(attributes=estimate), only=[])
    assert "2 (66.7%) have a tract that is not in the table, and were placed by their county" in audit.input.set_up[-1]


def test_full_names_are_read_by_their_surname_and_double_surnames_are_not_taken_for_them():
    full = ["Thomas Juarez", "Mr James T. Yoder Jr.", "Grace de la Cruz", "Nguyen, Henry", "Mary Choi-Zzyzxq"]
    surnames = probabilities({"last": ["Juarez", "Yoder", "Delacruz", "Nguyen", "Choi"]}, surname="last")
    assert probabilities({"last": full}, surname="last") == pytest.approx(surnames)
    double = ["Juarez Smith", "Yoder Lopez", "De la Cruz", "Nguyen Olson", "Choi Garcia"]
    assert probabilities({"last": double}, surname="last") == pytest.approx(surnames)


def test_a_placeholder_is_no_surname():
    people = pd.DataFrame({"last": ["N/A", "NA", "Unknown", "-", "Doe", "Na", "Olson", "Garcia"], "denied": 1})
    plan = PLAN.replace(attributes={"race": {"estimate": {"surname": "last"}}}, missing={"last": ["Doe"]})
    codes = prepare(table_from_frame(people, plan.file), plan).attributes[0].codes
    assert (codes < 0).tolist() == [True] * 5 + [False] * 3

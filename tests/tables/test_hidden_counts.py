import itertools

import pandas as pd
import pytest

from fairdash import Plan, run_audit

COUNTS = {"counts": {"positive": "yes", "total": "all"}}
RATES = ["positive_rate", "rate_difference", "rate_ratio"]


def audit(rows, only=RATES, columns=("group", "yes", "all"), **keys):
    keys = {"decision": COUNTS, "attributes": {"group": {"reference": "A"}}} | keys
    frame = pd.DataFrame(rows, columns=columns).astype(str)
    return run_audit(frame, Plan(protected=["group"], positive_is="favourable", **keys), only=only)


def test_intervals_and_tests_hold_for_every_value_of_the_hidden_counts():
    def rows(first, second):
        return [("A", 300, 600), ("A", first, 20), ("B", 100, 400), ("B", second, 30)]

    hidden = audit(rows("<3", "1-4"))
    each = [audit(rows(*pair)) for pair in itertools.product((0, 2), (1, 2, 4))]
    for row in hidden.results:
        known = [one.find(*row.key) for one in each]
        assert row.low <= min(one.low for one in known) + 1e-12 and row.high >= max(one.high for one in known) - 1e-12
        assert row.p is None or row.p == pytest.approx(max(one.p for one in known))
        if "least" in row.extra:
            values = [one.value for one in known]
            assert (row.extra["least"], row.extra["most"]) == pytest.approx((min(values), max(values)))
    assert hidden.findings[0].kind == "clear gap" and "the gap holds throughout" in hidden.findings[0].text
    assert "That is 10" not in hidden.findings[0].text


@pytest.mark.parametrize("shown", [100, 500])
def test_neither_a_gap_nor_an_all_clear_rests_on_a_count_that_could_overturn_it(shown):
    rows = [("A", 5000, 10000), ("B", shown * 10, 10000), ("B", "*", 10000)]
    found = audit(rows, missing={"yes": ["*"]})
    assert [finding.kind for finding in found.findings] == ["too few people to tell"]
    assert "known only to be" in found.findings[0].text


def test_a_measure_that_does_not_allow_for_hidden_counts_gives_no_finding():
    rows = [("A", 500, 1000, "X"), ("A", 500, 1000, "Y"), ("B", 400, 1000, "X"), ("B", "0-1000", 1000, "Y")]
    found = audit(rows, only=None, columns=("group", "yes", "all", "site"), strata=["site"])
    assert not {finding.kind for finding in found.findings} & {"clear gap", "possible gap", "no large gap"}


def test_a_tables_own_threshold_bounds_its_marks_and_is_stated():
    rows = [(group, 5 + n, 100) for group in "AB" for n in range(12)] + [("B", "s", 100)]
    found = audit(rows, missing={"yes": ["s"]})
    row = found.find("positive_rate", None, "group", "B")
    assert (row.extra["least"], row.extra["most"]) == pytest.approx((126 / 1300, 130 / 1300))
    assert "“s” as at most 4" in found.input.warnings[0]


def test_a_block_of_zeros_is_asked_about_and_then_bounded():
    cells = {"A": (40, 30, 50, 20), "B": (0, 0, 45, 25)}
    rows = [(g, cell, n) for g, ns in cells.items() for cell, n in zip(("TP", "FP", "TN", "FN"), ns, strict=True)]
    keys = {"count": "n", "decision": {"column": "cell", "positive": ["TP", "FP"], "negative": ["TN", "FN"]}}
    asked = audit(rows, columns=("group", "cell", "n"), **keys)
    assert [finding.kind for finding in asked.findings] == ["warning"]
    withheld, nobody = (
        audit(rows, columns=("group", "cell", "n"), **answer.given_to(keys))
        for answer in asked.input.questions[0].answers
    )
    assert nobody.findings[0].kind == "clear gap" and withheld.findings[0].kind == "too few people to tell"

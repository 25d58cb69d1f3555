import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from fairdash import InputError, run_audit
from fairdash.data.reading import read_table
from fairdash.data.roles.populations import population_in
from fairdash.views.breakdown.populations import POPULATIONS


def audit_of(selected, population, plan=None, **settings):
    frame = pd.DataFrame({"origin": np.repeat(list(selected), list(selected.values()))})
    frame["person"] = frame.index // 2
    attribute = {"population": population, "reference": "Dutch", **settings}
    keys = {"protected": ["origin"], "positive_is": "adverse", "attributes": {"origin": attribute}}
    return run_audit(frame, keys | (plan or {}), only=POPULATIONS.metrics)


def figure(audit, metric="representation_ratio", group="Foreign"):
    return audit.find(metric, None, "origin", group)


STOPPED = {"Dutch": 120, "Foreign": 80}


@pytest.mark.parametrize("population", [{"Dutch": 8e6, "Foreign": 2e6}, {"dutch": 0.8, "FOREIGN": 0.2}])
def test_against_a_census_only_the_file_is_uncertain(population):
    audit = audit_of(STOPPED, population)
    ratio, ends = figure(audit), np.array(proportion_confint(80, 200, method="wilson"))
    assert (ratio.value, ratio.low, ratio.high) == pytest.approx((8 / 3, *(4 * ends / (1 - ends))))
    assert ratio.p == pytest.approx(2 * stats.binom.sf(79, 200, 0.2))
    assert (figure(audit, "excess_selected").value, figure(audit, "selected_share").value) == pytest.approx((40, 0.4))


def test_the_jury_pool_of_castaneda_v_partida():
    """Of 870 people summoned, 339 were Mexican-American, where 79.1% of the county would have given 688."""
    audit = audit_of({"Dutch": 531, "Foreign": 339}, {"Dutch": 20.9, "Foreign": 79.1})
    assert round(figure(audit, "excess_selected").value) == 339 - 688


def test_a_sampled_population_adds_its_own_error():
    ratio = figure(audit_of(STOPPED, {"Dutch": 799, "Foreign": 248}, population_is_sample=True))
    table = [[80, 120], [248, 799]]
    expected = Table2x2(table)
    assert (ratio.value, ratio.low, ratio.high) == pytest.approx(
        (expected.oddsratio, *expected.oddsratio_confint()), rel=0.015
    )
    assert ratio.p == pytest.approx(stats.fisher_exact(table).pvalue)


def test_a_person_stopped_twice_counts_once_towards_certainty():
    population = {"Dutch": 0.7, "Foreign": 0.3}
    twice, once = (
        audit_of(STOPPED, population, {"cluster": "person"}),
        audit_of({"Dutch": 60, "Foreign": 40}, population),
    )
    assert (figure(twice).low, figure(twice).high) == pytest.approx((figure(once).low, figure(once).high), rel=0.02)
    assert figure(twice).p == pytest.approx(figure(once).p, rel=0.5)


def test_a_group_that_is_never_selected_has_a_ratio_of_nought(said):
    audit = audit_of(STOPPED, {"Dutch": 60, "Foreign": 30, "Roma": 10})
    absent = figure(audit, group="Roma")
    assert (absent.value, absent.low, absent.n) == (0, 0, 0)
    assert absent.high < 0.25
    assert figure(audit, "excess_selected", "Roma").value == pytest.approx(-20)
    shown = said(POPULATIONS.blocks(audit))
    assert "Roma | 0.0%" in shown
    assert "only as apt as the benchmark" in shown


def test_a_group_that_the_population_omits_is_undefined_and_named():
    audit = audit_of(STOPPED | {"Other": 50}, {"Dutch": 80, "Foreign": 20})
    assert figure(audit, group="Other").value is None
    assert figure(audit, "excess_selected").value == pytest.approx(40)
    assert any("does not list “Other”" in warning for warning in audit.input.warnings)


def test_merged_groups_add_up_in_the_population():
    names = {"EU": "Foreign", "Non-EU": "Foreign"}
    audit = audit_of({"Dutch": 120, "EU": 80}, {"Dutch": 80, "EU": 5, "Non-EU": 15}, names=names)
    assert figure(audit).value == pytest.approx(8 / 3)


@pytest.mark.parametrize(
    ("population", "settings", "message"),
    [
        ({"Dutch": 80, "Forein": 20}, {}, "lists “Forein”.*leaves out “Foreign”"),
        ({"Dutch": 0, "Foreign": 20}, {}, "nobody in the reference group"),
        ({"Dutch": 80}, {}, "at least two groups"),
        ({"Dutch": 0.8, "Foreign": 0.2}, {"population_is_sample": True}, "whole numbers"),
    ],
)
def test_a_population_that_cannot_be_right_is_refused(population, settings, message):
    with pytest.raises(InputError, match=message):
        audit_of(STOPPED, population, **settings)


def test_a_population_is_read_from_a_file():
    assert population_in(read_table(b"group;share\nDutch;76,5%\nForeign;23,5%\n", "census.csv")) == pytest.approx(
        {"Dutch": 0.765, "Foreign": 0.235}
    )
    with pytest.raises(InputError, match="line 3"):
        population_in(read_table(b"group,people\nDutch,10\nForeign,many\nOther,3\n", "census.csv"))

"""How long a server holds a case, and for whom. Time is given, and nothing waits."""

import pytest

from fairdash import InputError
from fairdash.engine.held_cases import HeldCases, idle_hours

HOUR = 3600


@pytest.fixture
def cases():
    held = HeldCases()
    held.claim("browser", "tab", "first").space.open_file(b"sex,hired\nF,yes\nM,no\n", "people.csv")
    return held


def sweep(cases, *hours, connected=()):
    for hour in hours:
        cases.sweep(lambda connection: connection in connected, hour * HOUR)


def test_a_case_needs_both_its_browser_and_its_tab_and_belongs_to_the_newest_connection(cases):
    assert cases.claim("browser", "other tab", "second").space.is_empty
    assert cases.claim("other browser", "tab", "third").space.is_empty
    assert not cases.claim("browser", "tab", "fourth").space.is_empty
    assert cases.is_held_by("fourth") and not cases.is_held_by("first")


@pytest.mark.parametrize(("setting", "away", "is_held"), [(None, 11.9, True), (None, 12.1, False), ("48", 47, True)])
def test_it_is_held_for_the_idle_hours_after_its_tab_has_gone(cases, monkeypatch, setting, away, is_held):
    if setting:
        monkeypatch.setenv("FAIRDASH_IDLE_HOURS", setting)
    sweep(cases, 0, 500, connected=["first"])
    assert cases.left_behind("browser") == []
    sweep(cases, 500)
    [case] = cases.left_behind("browser")
    assert cases.left_behind("other browser") == []
    sweep(cases, 500 + away)
    assert case.space.is_empty != is_held and (cases.claim("browser", "tab", "second") is case) == is_held


@pytest.mark.parametrize("setting", ["0", "-1", "twelve", "inf", "nan"])
def test_a_setting_that_is_no_span_of_time_is_refused(monkeypatch, setting):
    monkeypatch.setenv("FAIRDASH_IDLE_HOURS", setting)
    with pytest.raises(InputError, match="number of hours"):
        idle_hours()

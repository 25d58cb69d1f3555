import gc
import io
import subprocess
import sys
import threading
import weakref
from dataclasses import replace

import pandas as pd
import pytest

from fairdash import InputError, Plan, Result, run_audit
from fairdash.data.samples import SAMPLES, lending
from fairdash.engine.workspace import Workspace
from fairdash.metrics import registry
from fairdash.metrics.context import once

CONTENT = lending(300).to_csv(index=False).encode()


@pytest.fixture
def space():
    opened = Workspace()
    opened.open_file(CONTENT, "people.csv")
    yield opened
    opened.forget()


@pytest.fixture
def slow_measure(monkeypatch):
    """Make one slow measure, with the given function, the only one."""

    def register(compute):
        rate = replace(registry.metric("positive_rate"), findings_need=())
        slow = replace(rate, key="slow", pace="slow", compute=compute)
        monkeypatch.setattr(registry, "METRICS", [rate, registry.metric("segment_size"), slow])

    return register


def finished(space):
    space.job.start()
    space.job.wait()
    return space.audit()


@pytest.mark.slow
def test_the_dashboard_and_run_audit_give_the_same_numbers(space):
    on_pages = finished(space)
    assert not space.job.faults and not on_pages.unfinished
    assert on_pages.results == run_audit(pd.read_csv(io.BytesIO(CONTENT)), on_pages.plan).results


def test_a_bad_file_or_set_up_loses_nothing(space):
    draft = space.draft
    space.open_file(b"", "empty.csv")
    assert "empty" in space.file_error and space.table.name == "people.csv" and space.draft == draft
    space.set_draft(draft | {"score": {"column": "purpose"}})
    assert "purpose" in space.plan_error and space.audit() is None and space.draft["features"] == draft["features"]
    space.set_draft(draft)
    with pytest.raises(InputError, match="absent"):
        space.change_plan(strata=["absent"])
    assert space.draft == draft and space.audit().select("positive_rate")


def test_the_read_back_follows_the_auditors_words_and_no_work_is_lost(space):
    job = space.job
    space.change_plan(wording={"positive": "lent to"})
    assert "is lent to, which is favourable" in space.audit().input.set_up[0] and space.job is job


def test_results_of_an_earlier_set_up_never_show(space):
    before = space.audit().find("positive_rate", None, "sex", "Male").value
    space.change_plan(score={"column": "score", "cutoff": 0.9})
    assert space.audit().find("positive_rate", None, "sex", "Male").value < before


def test_slow_work_is_repeated_only_when_its_inputs_change(space, slow_measure):
    calls = []

    @once("score")
    def compute(context):
        calls.append(context.plan.score.column)
        return [Result("slow", value=1)]

    slow_measure(compute)
    for change in ({}, {"report": {"title": "T"}}, {"score": {"column": "score", "cutoff": 0.7}}):
        space.change_plan(**change)
        assert finished(space).find("slow").value == 1
    space.change_plan(score={"column": "income", "cutoff": 1}, features=[])
    finished(space)
    assert calls == ["score", "income"]


def test_cancel_stops_the_work_and_resume_finishes_it(space, slow_measure):
    begun, may_end = threading.Event(), threading.Event()

    def compute(context):
        begun.set()
        while not may_end.wait(0.01):
            context.progress(0.5)
        return [Result("slow", value=1)]

    slow_measure(compute)
    space.job.start()
    assert begun.wait(60) and space.audit().computed == ("positive_rate",)
    space.job.cancel()
    space.job.wait()
    assert space.audit().unfinished == ("slow",)
    may_end.set()
    space.job.resume()
    assert finished(space).find("slow").value == 1


def test_a_fault_in_one_measure_is_kept_and_spares_the_others(space, slow_measure):
    slow_measure(lambda context: 1 / 0)
    audit = finished(space)
    assert isinstance(space.job.faults["slow"], ZeroDivisionError)
    assert audit.computed == ("positive_rate",) and "fault" in audit.skipped["slow"]


def test_figures_begun_ahead_are_those_of_the_current_set_up(space):
    waited_for = Workspace()
    waited_for.open_file(CONTENT, "people.csv")
    for change in ({}, {"score": {"column": "score", "cutoff": 0.9}}):
        space.begin_ahead()
        for each in (space, waited_for):
            each.change_plan(**change)
        space.begin_ahead()
        assert space.audit().results == waited_for.audit().results


def test_a_refusal_met_ahead_reaches_the_page(space):
    space.set_draft(space.draft | {"segments": {"by": ["purpose"], "also": ["no_such_measure"]}})
    space.begin_ahead()
    assert space.audit() is None and "no_such_measure" in space.plan_error


@pytest.mark.parametrize("work", [finished, Workspace.begin_ahead])
def test_forgetting_frees_the_table(space, slow_measure, work):
    slow_measure(lambda context: [Result("slow", value=1)])
    work(space)
    table = weakref.ref(space.table)
    space.forget()
    gc.collect()
    assert table() is None and space.upload is None and space.audit() is None


@pytest.mark.parametrize("plan_first", [True, False])
def test_a_saved_plan_resumes_in_either_order(plan_first):
    plan = Plan(protected=["sex"], positive_is="adverse", score={"column": "debt_ratio", "cutoff": 0.4})
    space = Workspace()
    steps = [lambda: space.open_plan(plan.to_toml().encode()), lambda: space.open_file(CONTENT, "people.csv")]
    for step in steps if plan_first else steps[::-1]:
        step()
    assert space.audit().plan == plan


@pytest.fixture
def two_measures(monkeypatch):
    """A slow measure and one on request, each of which waits for its gate. Returns the gates."""
    gates = {"slow": threading.Event(), "asked": threading.Event()}

    def waiting(key):
        def compute(context):
            while not gates[key].wait(0.01):
                context.progress(0.5)
            return [Result(key, value=1)]

        return compute

    rate = replace(registry.metric("positive_rate"), findings_need=())
    paces = {"slow": "slow", "asked": "on request"}
    more = [replace(rate, key=key, pace=pace, compute=waiting(key)) for key, pace in paces.items()]
    monkeypatch.setattr(registry, "METRICS", [rate, *more])
    return gates


def test_cancel_and_resume_act_only_on_the_measures_named(space, two_measures):
    space.request(["asked"])
    space.job.cancel(["asked"])
    two_measures["slow"].set()
    assert finished(space).unfinished == ("asked",)
    two_measures["asked"].set()
    space.job.resume(["slow"])
    assert finished(space).unfinished == ("asked",)
    space.job.resume(["asked"])
    assert not finished(space).unfinished


@pytest.mark.parametrize("cancelled", [True, False])
def test_what_was_asked_for_outlives_a_change_unless_it_was_cancelled(space, two_measures, cancelled):
    two_measures["slow"].set()
    space.request(["asked"])
    if cancelled:
        space.job.cancel(["asked"])
    space.change_plan(strata=["purpose"])
    space.add_file(b"answers", "survey.csv")
    space.change_plan(min_group_size=5)
    two_measures["asked"].set()
    assert ("asked" in finished(space).computed) != cancelled


def test_segments_are_computed_in_the_background(space, slow_measure):
    slow_measure(lambda context: [Result("slow", value=len(context.data))])
    space.change_plan(segments={"by": ["purpose"]})
    assert space.audit().select("positive_rate") and "positive_rate" in space.audit().unfinished
    within = finished(space).find("positive_rate", None, "sex", "Male", scope={"purpose": "Car"})
    assert within.value == (lending(300).query("purpose == 'Car' and sex == 'Male'").score >= 0.5).mean()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Other systems take freed pages back in their own time")
def test_forgetting_returns_the_memory():
    script = """
from threading import Thread
import psutil
from fairdash.data.samples import SAMPLES, lending
from fairdash.engine.memory import return_memory, use_returnable_memory
from fairdash.engine.workspace import Workspace

use_returnable_memory()
space, (head, rows) = Workspace(), lending(5000).to_csv(index=False).encode().split(b"\\n", 1)
for copies in (1, 80):
    # As on a page, whose thread has ended by the time that its memory is freed.
    (page := Thread(target=space.open_file, args=(head + b"\\n" + rows * copies, "people.csv"))).start()
    page.join()
    print(psutil.Process().memory_info().rss)
    space.forget()
    return_memory()
    print(psutil.Process().memory_info().rss)
"""
    _, before, held, after = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert after - before < 0.15 * (held - before)


@pytest.mark.slow
def test_measures_that_overlap_on_a_large_file_give_the_figures_of_those_taken_in_turn(monkeypatch):
    people, plan = (
        lending(600),
        SAMPLES["lending"].plan.replace(protected=["sex", "age"], intersections=[], attributes={}),
    )
    plan = plan.replace(segments={"by": ["purpose"]})
    in_turn = run_audit(people, plan)
    monkeypatch.setattr("fairdash.metrics.base._MOST_QUICK_ROWS", 100)
    assert run_audit(people, plan).to_json() == in_turn.to_json()

"""No file or plan destroys a set-up, or carries one case's words into another."""

import io
import itertools
import random

import openpyxl
import pytest

from fairdash import InputError, Plan
from fairdash.data.samples import lending
from fairdash.engine.drafts import case_in_words
from fairdash.engine.kept_rows import with_filter
from fairdash.engine.workspace import Workspace
from fairdash.plan import FileSettings

PEOPLE = lending(200)
CONTENT = PEOPLE.to_csv(index=False).encode()
OTHER_FILE = b"origin,verdict\nA,yes\nB,no\nA,no\nB,yes\n"
OTHER_PLAN = Plan(protected=["origin"], positive_is="adverse", decision={"column": "verdict", "positive": ["no"]})
REPORT = {"title": "2024 audit", "date": "1 May", "notes": {"findings": "Old"}, "auditor": "Z", "suppress_below": 5}


@pytest.fixture
def space():
    opened = Workspace()
    opened.open_file(CONTENT, "people.csv")
    opened.change_plan(score={"column": "score", "cutoff": 0.62}, report=REPORT)
    yield opened
    opened.forget()


def toml(plan):
    return plan.to_toml().encode()


@pytest.mark.parametrize("settings", [{}, {"header_row": 3}])
def test_a_plan_for_another_file_changes_nothing_and_waits_for_that_file(space, settings):
    before = space.context.plan
    space.open_plan(toml(OTHER_PLAN.replace(file=settings)))
    assert space.context.plan == before and space.settings == FileSettings() and not space.file_error
    space.open_file(b"Title\n\n" * bool(settings) + OTHER_FILE, "other.csv")
    assert space.context.plan == OTHER_PLAN.replace(file=settings) and space.waiting_plan is None


def test_a_plan_with_a_renamed_column_can_be_used_anyway(space):
    space.open_plan(toml(space.context.plan.replace(strata=["renamed"])))
    space.use_waiting_plan()
    assert "renamed" in space.plan_error and space.history.past


@pytest.mark.parametrize(
    "replace",
    [
        lambda space: space.open_plan(toml(Plan(protected=["sex"], positive_is="adverse"))),
        lambda space: space.open_file(toml(Plan(protected=["sex"], positive_is="adverse")), "in the data box.toml"),
        lambda space: space.open_file(OTHER_FILE, "other.csv"),
        lambda space: space.open_sample("admissions"),
    ],
)
def test_whatever_replaces_a_set_up_says_so_and_can_be_undone(space, replace):
    before = space.context.plan
    replace(space)
    replaced = space.draft
    assert space.notice and "report" not in replaced
    space.undo()
    assert (space.table.name, space.context.plan) == ("people.csv", before)
    space.redo()
    assert space.draft == replaced


def test_a_broken_plan_is_refused_whole(space):
    before = space.draft
    with pytest.raises(InputError):
        space.open_file(b"protected = [", "plan.toml")
    assert space.draft == before and space.upload.name == "people.csv"


def test_changing_the_header_row_and_back_loses_nothing(space):
    before = space.context.plan
    space.read_with(FileSettings(header_row=3))
    assert "score" not in space.table.columns and "change this back" in space.notice
    space.read_with(FileSettings())
    assert space.context.plan == before


def test_an_unfinished_set_up_survives_too(space):
    space.set_draft({key: value for key, value in space.draft.items() if key != "positive_is"})
    space.read_with(FileSettings(delimiter=","))
    space.open_file(PEOPLE.head(150).to_csv(index=False).encode(), "corrected.csv")
    assert space.draft["score"]["cutoff"] == 0.62


def workbook(people):
    book = openpyxl.Workbook()
    for row in (["about", "note"], ["a", "b"], ["c", "d"]):
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in (list(people), *people.to_numpy().tolist()):
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_the_same_workbook_again_and_its_successor_keep_the_sheet_and_set_up():
    space, content = Workspace(), workbook(PEOPLE)
    space.open_file(content, "people.xlsx")
    space.read_with(FileSettings(sheet="Data"))
    space.change_plan(score={"column": "score", "cutoff": 0.62})
    before = space.context.plan
    for again in (content, workbook(PEOPLE.head(150))):
        space.open_file(again, "people.xlsx")
        assert space.context.plan == before and before.file.sheet == "Data"
    assert len(space.table) == 150


@pytest.mark.parametrize("keep", [True, False])
def test_next_years_file_has_last_years_words_only_if_the_auditor_says_so(space, keep):
    space.open_file(PEOPLE.head(150).to_csv(index=False).encode(), "2025.csv")
    of_the_auditor = {"auditor": "Z", "suppress_below": 5}
    assert space.context.plan.to_dict()["report"] == of_the_auditor and space.context.plan.score.cutoff == 0.62
    space.settle_earlier_report(keep)
    assert space.context.plan.to_dict()["report"] == (REPORT if keep else of_the_auditor)


@pytest.mark.parametrize("keep", [True, False])
def test_the_same_goes_for_last_years_statements_under_local_law_144(space, keep):
    tables = {"sex": "sex", "race": "ethnicity"}
    stated = {"audit_date": "2024-05-01", "data_source": "Applicants of 2023", "test_data": False}
    space.change_plan(local_law_144=tables | stated)
    before = space.context.plan
    for rows in (150, 120):
        space.open_file(PEOPLE.head(rows).to_csv(index=False).encode(), "2025.csv")
    assert space.context.plan.to_dict()["local_law_144"] == tables
    words = "title “2024 audit”, date “1 May”, notes and Local Law 144 statements"
    assert case_in_words(space.earlier_report) == words
    space.settle_earlier_report(keep)
    assert (space.context.plan == before) is keep


def test_what_pages_hold_for_one_file_does_not_reach_the_next(space):
    space.kept["the other audit"] = "of this case"
    space.open_plan(toml(space.context.plan.replace(seed=3)))
    assert space.kept
    space.open_file(OTHER_FILE, "other.csv")
    assert not space.kept


def test_a_further_file_comes_from_an_upload_and_never_from_a_path(space, tmp_path):
    regions = PEOPLE[["applicant_id"]].assign(region=["North", "South"] * 100)
    regions.to_csv(tmp_path / "regions.csv", index=False)
    join = [{"file": str(tmp_path / "regions.csv"), "on": "applicant_id"}]
    space.open_plan(toml(space.context.plan.replace(join=join, protected=["region"])))
    assert "has not been uploaded" in space.plan_error
    for names in (["North", "South"], ["East", "West"]):
        space.replace_file(regions.assign(region=names * 100).to_csv(index=False).encode(), "regions.csv")
        assert sorted(space.audit().input.groupings[0].groups) == names


JOINED = Plan(
    protected=["sex", "age"],
    positive_is="favourable",
    score={"column": "score", "cutoff": 0.5},
    attributes={"age": {"bands": [40]}},
    join=[{"file": "census.csv", "on": ["applicant_id"]}],
)


def csv(*columns, rows=200):
    return PEOPLE[["applicant_id", *columns]].head(rows).to_csv(index=False).encode()


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_a_plan_its_data_and_its_joined_file_resume_from_one_picker(order):
    files = [(toml(JOINED), "plan.toml"), (csv("score"), "scores.csv"), (csv("sex", "age"), "census.csv")]
    space = Workspace()
    for place in order:
        space.open_file(*files[place])
    assert space.context.plan == JOINED and space.table.name == "scores.csv"


def test_a_shared_identifier_does_not_make_a_plan_fit():
    space = Workspace()
    space.open_file(csv("sex", "repaid"), "other lender.csv")
    before = space.draft
    space.open_plan(toml(JOINED))
    assert space.draft == before and space.waiting_plan == JOINED


def test_the_last_files_joined_file_is_used_for_the_next_only_on_request():
    space = Workspace()
    for file in [(toml(JOINED), "plan.toml"), (csv("score"), "scores.csv"), (csv("sex", "age"), "census.csv")]:
        space.open_file(*file)
    space.open_file(csv("score", rows=150), "another employer.csv")
    assert space.audit() is None and space.missing_files() == ["census.csv"]
    space.use_earlier_file("census.csv")
    assert space.context.plan == JOINED and space.context.data.people == 150


def test_any_run_of_changes_is_undone_and_redone_step_by_step(space):
    draw, orders = random.Random(3), ["day_first", "month_first"]
    changes = [
        lambda: space.change_plan(seed=draw.randrange(1, 10**6)),
        lambda: space.set_draft(space.draft | {"strata": [f"absent {draw.random()}"]}),
        lambda: space.adopt(file={"date_order": orders[space.settings.date_order == orders[0]]}),
        lambda: space.open_plan(toml(Plan(protected=["sex"], positive_is="adverse", seed=draw.randrange(10**6)))),
    ]

    def state():
        return space.table.name, space.settings, space.draft, space.plan_error

    states = [state()]
    for change in [*draw.choices(changes, k=15), lambda: space.open_file(OTHER_FILE, "other.csv")]:
        change()
        states.append(state())
    for step, expected in [(space.undo, states[-2::-1]), (space.redo, states[1:])]:
        assert [step() or state() for _ in expected] == expected


def test_undo_brings_back_the_figures_without_computing_them_again(space):
    before = space.job
    space.change_plan(score={"column": "score", "cutoff": 0.3})
    assert space.job is not before
    space.undo()
    assert space.job is before and space.audit().plan.score.cutoff == 0.62


@pytest.mark.parametrize(
    "entries",
    list(
        itertools.permutations([["25", "30", "40"], {"exclude": ["30"]}, {"from": 26.0}, {"from": 20.0, "to": 45.0}], 2)
    ),
)
def test_a_second_filter_on_a_column_keeps_the_rows_that_meet_both(space, entries):
    def kept(entry):
        if isinstance(entry, list):
            return PEOPLE.age.astype(str).isin(entry)
        within = PEOPLE.age.between(entry.get("from", 0), entry.get("to", 200))
        return within & ~PEOPLE.age.astype(str).isin(entry.get("exclude", []))

    for entry in entries:
        filters, effect = with_filter(space.table, space.draft, "age", entry)
        space.change_plan(filter=filters, protected=["sex"])
    both = (kept(entries[0]) & kept(entries[1])).sum()
    assert space.context.data.people == both and f"keeps {both} of the {kept(entries[0]).sum()} rows" in effect

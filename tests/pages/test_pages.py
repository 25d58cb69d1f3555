import ast
import datetime
from pathlib import Path

import pytest

import app
from fairdash.data.samples import SAMPLES, lending
from fairdash.data.samples.recruitment import recruitment
from fairdash.metrics.base import Question
from fairdash.metrics.registry import METRICS
from fairdash.views.exhibits import blocks_of, exhibit_of

TITLES = {script: title for pages in app.PAGES.values() for script, title in pages.items()} | {"data": "fairdash"}
NEEDING_DATA = [page for page in TITLES if page != "data"]


def words(page):
    return " ".join(element.value for kind in (page.markdown, page.info, page.warning, page.error) for element in kind)


def arguments_in_pages(*names):
    for path in (Path(app.__file__).parent / "pages").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.keyword) and node.arg in names:
                yield f"{path.name}:{node.lineno}", node.value


def test_no_widget_is_given_a_lambda_since_it_would_keep_the_data_after_forgetting():
    given = dict(arguments_in_pages("on_click", "format_func"))
    assert given and [place for place, value in given.items() if isinstance(value, ast.Lambda)] == []


def test_no_field_has_a_callback_since_a_late_message_would_fire_it_and_undo_a_later_edit():
    assert [place for place, value in arguments_in_pages("on_change") if not isinstance(value, ast.Constant)] == []


def test_every_page_without_data_points_the_way(visit):
    for page in NEEDING_DATA:
        assert "nothing to audit yet" in words(visit(page)), page


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_page_draws_each_sample_and_its_saved_result(space, visit, sample, monkeypatch):
    space.open_sample(sample)
    plan, offered = space.context.plan, []
    monkeypatch.setattr("pages._ui.blocks.exhibit_menu", lambda audit, chart, key: offered.append((audit, chart)))
    for page, title in TITLES.items():
        drawn = visit(page)
        assert drawn.title[0].value == title and not drawn.error, page
        while offered:
            audit, chart = offered.pop()
            exhibit = exhibit_of(audit, chart, page, space.kept.get("attribute"))
            assert blocks_of(audit, exhibit, 1)[0].title == f"Exhibit 1. {chart.title}"
    assert space.context.plan == plan, "Looking at the form must not change the set-up."
    space.job.wait()
    bar, _, findings = words(visit("compare")).partition(
        f"{space.audit().input.people:,} {space.audit().scope_of().people} "
    )
    assert "Everyone" in bar

    saved = space.audit().to_json().encode()
    space.forget()
    space.open_result(saved)
    for page in NEEDING_DATA:
        assert not visit(page).error, page
    notice = " This is a saved result, opened without its data. It can be read and exported, but not changed."
    before, found, after = words(visit("compare")).partition(notice)
    assert found and before + after == findings


@pytest.mark.slow
def test_every_entry_of_all_measures_opens_on_figures_or_a_reason(space, visit):
    space.open_file(lending(300).to_csv(index=False).encode(), "people.csv")
    space.change_plan(segments={"by": ["purpose"]})
    drawn, opened = visit("all_measures"), 0
    for question in Question:
        drawn.session_state["question"] = question.name.title()
        for metric in METRICS:
            drawn.session_state[f"open {metric.key}"] = True
        entries = [entry for entry in visit("all_measures").expander if "Source:" in str([*map(body, entry.caption)])]
        assert [entry.label for entry in entries if not (entry.info or entry.get("html") or entry.button)] == []
        opened += len(entries)
    assert opened == len(METRICS)


def body(element):
    return element.value


def test_a_slice_by_dates_and_stage_is_set_in_the_bar_and_follows_to_the_next_page(space, visit):
    people = recruitment(800)
    space.open_plan(SAMPLES["recruitment"].plan.to_toml().encode())
    space.open_file(people.to_csv(index=False).encode(), "people.csv")
    drawn = visit("parity")
    drawn.multiselect(key="slice 0 of 0").select("applied").run()
    drawn.date_input[0].set_value(datetime.date(2024, 1, 1)).run()
    drawn.selectbox(key="slice 0 of 0: stage").select("Offer").run()
    reached = people.query("applied >= '2024' and status in ['Shortlisted', 'Hired']")
    assert f"{len(reached)} people" in words(visit("adverse_impact"))


def test_a_fault_in_the_set_up_is_named_on_every_page(space, visit):
    space.open_file(lending(100).to_csv(index=False).encode(), "people.csv")
    space.set_draft(space.draft | {"score": {"column": "purpose"}})
    for page in set(NEEDING_DATA) - {"report"}:
        assert "purpose" in visit(page).warning[0].value, page


def test_a_measure_that_lacks_an_input_says_what_to_add(space, visit):
    space.open_sample("admissions")
    assert any("Needs a score column" in caption.value for caption in visit("compare").caption)
    assert "Needs a score column" in words(visit("thresholds"))
    assert "Needs an outcome column" in words(visit("alternatives"))

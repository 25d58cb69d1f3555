"""The manual's examples run, its links resolve, and its references leave nothing out."""

import re
from pathlib import Path

import pytest

from fairdash import Plan, measures
from fairdash.metrics.registry import METRICS
from fairdash.plan.section import PlanSection
from fairdash.views.contents import SECTIONS
from tests.core.test_public_surface import flags_by_command

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def absent_from(page, names):
    quoted = " ".join(re.findall(r"`([^`\n]+)`", PAGES[page]))
    return sorted(set(names) - set(re.findall(r"[\w-]+", quoted)))


@pytest.mark.parametrize("page", [page for page in PAGES if "assert" in "".join(examples(page, "python"))])
def test_python_examples_run_and_their_assertions_hold(page):
    exec("\n".join(examples(page, "python")), {})


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "toml")])
def test_plan_examples_are_valid(page):
    for example in examples(page, "toml"):
        start = "" if "protected" in example else 'protected = ["gender", "ethnicity"]\npositive_is = "adverse"\n'
        read = Plan.from_toml(start + example)
        assert Plan.from_toml(read.to_toml()) == read


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for link in re.findall(r"\]\(([^)]+)\)", PAGES[page]):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], link


def test_the_references_are_complete():
    plan_keys = [
        field.alias or key for each in PlanSection.__subclasses__() for key, field in each.model_fields.items()
    ]
    assert absent_from("docs/plan.md", plan_keys) == []
    assert absent_from("docs/results.md", [key for metric in METRICS for key in (metric.key, *metric.forms)]) == []
    assert absent_from("docs/commands.md", [flag for flags in flags_by_command().values() for flag in flags]) == []
    assert absent_from("docs/python.md", measures.__all__) == []
    assert absent_from("docs/report.md", [section.key for section in SECTIONS]) == []

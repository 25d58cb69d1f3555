"""The recipe in docs/architecture.md, installed in a copy of the product as it is printed there."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# The group's name, and how many of it are hired, refused and left undecided.
PEOPLE = [("North", 100, 100, 0), ("South", 45, 45, 30), ("East", 20, 20, 0), ("Tiny", 1, 1, 5)]
PLAN = """
protected = ["region"]
positive_is = "favourable"
decision = { column = "hired", positive = ["yes"] }
limits = [{ metric = "undecided", group = "South", max = 0.1 }]
"""
VISIT = """
from pathlib import Path
from streamlit.testing.v1 import AppTest
from fairdash.engine.workspace import Workspace

space = Workspace()
space.open_file(Path("people.csv").read_bytes(), "people.csv")
space.open_plan(Path("plan.toml").read_bytes())
dashboard = AppTest.from_file(Path("launch.py").absolute(), default_timeout=300)
dashboard.session_state["workspace"] = space
dashboard.run().switch_page("pages/all_measures.py")
dashboard.session_state["question"] = "Data"
dashboard.session_state["open undecided"] = True
dashboard.run()
entry = next(part for part in dashboard.expander if "Left undecided" in part.label)
print(len(entry.get("plotly_chart")))
space.forget()
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs Python in a folder that holds the extended product, a file and its plan."""
    folder = tmp_path_factory.mktemp("extended")
    for part in ("fairdash", "pages"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "app.py", folder)
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    for path, code in re.findall(r"```python\n# (\S+)\n(.*?)```", manual, re.DOTALL):
        (folder / path).write_text(code, encoding="utf-8")
    topics = folder / "fairdash" / "topics.py"
    topics.write_text(topics.read_text("utf-8").replace("TOPICS = [", 'TOPICS = ["undecided",'), encoding="utf-8")
    lines = [
        f"{name},{hired}\n" * count
        for name, *counts in PEOPLE
        for hired, count in zip(["yes", "no", ""], counts, strict=True)
    ]
    (folder / "people.csv").write_text("region,hired\n" + "".join(lines))
    (folder / "plan.toml").write_text(PLAN)
    (folder / "launch.py").write_text("import app\napp.main()\n")

    def run(*arguments):
        settings = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
        return subprocess.run(
            [sys.executable, *arguments], cwd=folder, env=settings, capture_output=True, encoding="utf-8"
        )

    run.folder = folder
    return run


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_it_gives_a_finding_a_limit_and_a_chart(extended):
    flags = "--plan plan.toml --check --json out.json --pdf out.pdf"
    done = extended("-m", "fairdash", "audit", "people.csv", *flags.split())
    assert done.returncode == 1 and not done.stderr.count("Traceback")
    saved = json.loads((extended.folder / "out.json").read_bytes())
    assert {row["group"]: row["value"] for row in saved["results"] if row["metric"] == "undecided"} == pytest.approx(
        {"South": 0.25, "East": 0, "Tiny": 5 / 7}
    )
    assert [limit["reading"] for limit in saved["limits"]] == ["beyond"]
    claim = "People whose region is South were left undecided more often than those whose region is North"
    text = pdf_text(extended.folder / "out.pdf")
    assert claim in text and claim in " ".join(done.stdout.split())
    assert "Who is left undecided, by region" in text and "71.4" in text


def test_a_publication_leaves_it_out(extended):
    (extended.folder / "private.toml").write_text(PLAN + "report = { suppress_below = 10 }")
    extended("-m", "fairdash", "audit", "people.csv", "--plan", "private.toml", "--pdf", "private.pdf")
    text = pdf_text(extended.folder / "private.pdf")
    assert "North" in text and "were left undecided" not in text and "71.4" not in text


def test_its_chart_reaches_the_page(extended):
    done = extended("-c", VISIT)
    assert done.stdout.split() == ["1"], done.stderr

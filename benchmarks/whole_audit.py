"""The whole default audit: on the command line beside Fairlearn, on Adult, in Chromium, and with 1,000 groups.

python -m benchmarks.whole_audit [command | adult | pages | groups]
"""

import io
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page
from pypdf import PdfReader

import app
from benchmarks.costs import command_cost, in_fresh_process, peak_gb, timed
from benchmarks.group_rates import fairlearn_rates
from benchmarks.real_files import ADULT_PLAN, real_file
from benchmarks.tables import show
from fairdash import run_audit
from fairdash.data.samples import SAMPLES, lending
from fairdash.export.documents.pdf import report_pdf
from fairdash.stats.runtime.warm_up import compile_kernels
from tests.browser.driver import Visitor, chromium, serve

PAGES = [title for pages in app.PAGES.values() for title in pages.values()]
CHOOSING_A_FILE_MS = 8000
PLAN = SAMPLES["lending"].plan
EMPTY_APP = """
import streamlit as st
st.navigation([st.Page(lambda t=t: st.title(t), title=t, url_path=t) for t in ("One", "Two")]).run()
"""
CLICK_AND_WAIT = """async (link, title) => {
    const headings = () => [...document.querySelectorAll("[data-testid=stMain] :is(h1, h2)")];
    const isDrawn = () => headings().some(heading => heading.innerText.trim() == title)
        && document.querySelector("[data-testid=stApp]").dataset.testScriptState == "notRunning"
        && !document.querySelector("[data-stale=true], [data-testid=stSkeleton]");
    const started = performance.now();
    link.click();
    while (!isDrawn() && performance.now() - started < 60000) await new Promise(requestAnimationFrame);
    return isDrawn() ? (performance.now() - started) / 1000 : NaN;
}"""


def write(folder: Path, rows: int) -> tuple[Path, Path]:
    data, plan = folder / f"{rows}.csv", folder / "plan.toml"
    lending(rows).to_csv(data, index=False)
    plan.write_text(PLAN.to_toml(), encoding="utf-8")
    return data, plan


def command(folder: Path) -> None:
    """Ours includes starting Python and reading the file."""
    compile_kernels()
    data, plan = write(folder, 1_000_000)
    ours, memory = command_cost("audit", data, "--plan", plan)
    people = pd.read_csv(data)
    people = people.assign(
        age=pd.cut(people["age"], [0, *PLAN.attributes["age"].bands, 200], right=False).astype(str),
        decision=(people["score"] >= 0.5).astype(int),
        outcome=(people["repaid"] == "yes").astype(int),
    )
    peer, _ = timed(partial(fairlearn_rates, people, PLAN))
    row = [f"{ours:.1f} s, {memory:.2f} GB", f"{peer:.0f} s", f"{ours / peer:.2f}"]
    show(["Default audit of 1,000,000 rows", "Fairlearn's four rates", "Ratio"], [row])


def adult(folder: Path) -> None:
    people = pd.read_csv(real_file("adult-scored.csv")).head(20_000)
    compile_kernels()
    whole, _ = timed(partial(run_audit, people, ADULT_PLAN), runs=2)
    share, _ = timed(partial(run_audit, people, ADULT_PLAN, only=["r2_prot"]), runs=2)
    show(["Adult, 20,000 rows", "Seconds"], [["Default audit", f"{whole:.1f}"], ["R²_prot alone", f"{share:.1f}"]])


def report_cost(groups: int) -> list[str]:
    people = lending(100 * groups)
    people["branch"] = np.char.add("Branch ", np.random.default_rng(0).integers(groups, size=len(people)).astype(str))
    audit = run_audit(people, PLAN.replace(protected=["branch"], attributes={}, intersections=[]))
    before = peak_gb()
    seconds, (pdf, _) = timed(partial(report_pdf, audit))
    pages = len(PdfReader(io.BytesIO(pdf)).pages)
    return [f"{groups:,}", str(pages), f"{seconds:.1f} s", f"{1000 * (peak_gb() - before):.0f} MB"]


def groups(folder: Path) -> None:
    show(["Groups", "Pages in the report", "Time", "Memory beyond the audit's"], [in_fresh_process(report_cost, 1000)])


def first_findings(visitor: Visitor, data: Path) -> None:
    visitor.page.get_by_test_id("stFileUploader").locator("input[type=file]").first.set_input_files(data)
    visitor.page.get_by_role("link", name="Skip to the findings").click()
    visitor.page.get_by_text("Clear gap").first.wait_for()
    visitor.page.locator(".js-plotly-plot").locator("visible=true").first.wait_for()


def seconds_to_change_page(page: Page, title: str) -> float:
    link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True)
    return link.evaluate(CLICK_AND_WAIT, "fairdash" if title == "Data" else title)


def empty_page(browser: Browser, folder: Path) -> float:
    """The median change between two pages that hold only their titles."""
    (folder / "empty.py").write_text(EMPTY_APP)
    command = [sys.executable, "-m", "streamlit", "run", "empty.py", "--browser.gatherUsageStats=false"]
    with serve(folder, [*command, "--server.address=127.0.0.1", "--server.port"]) as server, browser.new_page() as page:
        page.goto(server.url)
        page.get_by_role("heading", name="One").wait_for()
        return median(seconds_to_change_page(page, title) for title in ["Two", "One"] * 5)


def visit(visitor: Visitor, data: Path, plan: Path) -> dict[str, float]:
    """Each page is timed on its second showing, once its modules are loaded."""
    visitor.upload("To resume", plan)
    visitor.page.wait_for_timeout(CHOOSING_A_FILE_MS)
    times = {"From upload to the first finding's chart": timed(partial(first_findings, visitor, data))[0]}
    visitor.go("Report")
    visitor.wait_until_computed()
    for title in PAGES * 2:
        times[title] = seconds_to_change_page(visitor.page, title)
        visitor.settle()
    visitor.forget()
    visitor.close()
    return times


def pages(folder: Path, sizes: Sequence[int] = (10_000, 1_000_000)) -> None:
    with chromium() as browser:
        empty = empty_page(browser, folder)
        with serve(folder) as server:
            for size in sizes:
                times = visit(Visitor(browser, server), *write(folder, size))
                rows = ([step, f"{took:.2f} s", f"{took / empty:.1f}"] for step, took in times.items())
                show([f"In Chromium, {size:,} rows", "Time", f"Over an empty page's {empty:.2f} s"], rows)


if __name__ == "__main__":
    parts = {"command": command, "groups": groups, "adult": adult, "pages": pages}
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[1:] or parts:
            parts[part](Path(temporary))

"""The whole default audit: on the command line beside Fairlearn, on Adult, in Chromium, and with 1,000 groups.

python -m benchmarks.whole_audit [command | adult | pages | groups]
"""

import io
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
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
from tests.browser.driver import QUIET_MS, Visitor, chromium, serve

PAGES = [title for pages in app.PAGES.values() for title in pages.values()]
PLAN = SAMPLES["lending"].plan


def write(folder: Path, rows: int) -> tuple[Path, Path]:
    data, plan = folder / f"{rows}.csv", folder / "plan.toml"
    lending(rows).to_csv(data, index=False)
    plan.write_text(PLAN.to_toml(), encoding="utf-8")
    return data, plan


def command(folder: Path) -> None:
    """Ours includes starting Python and reading the file. Fairlearn gets its table ready, with the ages in bands."""
    files = [write(folder, rows) for rows in (2000, 100_000, 1_000_000)]
    _, (small, _), (large, memory) = (command_cost("audit", data, "--plan", plan) for data, plan in files)
    people = pd.read_csv(files[-1][0])
    people = people.assign(
        age=pd.cut(people["age"], [0, *PLAN.attributes["age"].bands, 200], right=False).astype(str),
        decision=(people["score"] >= 0.5).astype(int),
        outcome=(people["repaid"] == "yes").astype(int),
    )
    peer, _ = timed(partial(fairlearn_rates, people, PLAN))
    ours = f"{large:.1f} s, {memory:.2f} GB"
    rows = [[ours, f"Fairlearn's four rates, {peer:.0f} s", f"{large / peer:.2f}"]]
    rows += [[ours, f"A tenth of the rows, {small:.1f} s", f"{large / small:.1f}"]]
    show(["Default audit of 1,000,000 rows", "Beside", "Ratio"], rows)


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


def seconds(step: Callable[[], object]) -> float:
    """Until the page is drawn, less the moment for which the visitor then waits to be sure of it."""
    return timed(step)[0] - QUIET_MS / 1000


def visit(visitor: Visitor, data: Path, plan: Path) -> dict[str, float]:
    def move_slider() -> None:
        visitor.main.get_by_role("slider").press("ArrowRight")
        visitor.page.locator("[data-testid=stApp][data-test-script-state=running]").wait_for()
        visitor.settle()

    visitor.upload("To resume", plan)
    times = {"Upload and read": seconds(partial(visitor.start, data))}
    times["First findings"] = seconds(partial(visitor.go, "Compare"))
    visitor.go("Report")
    visitor.wait_until_computed()
    times |= {f"Go to {title}": seconds(partial(visitor.go, title)) for title in PAGES}
    visitor.go("Thresholds")
    times["Move the threshold slider"] = seconds(move_slider)
    visitor.click("Forget this data")
    return times


def pages(folder: Path) -> None:
    with serve(folder) as server, chromium() as browser:
        # The first visit pays for the imports.
        _, small, large = (visit(Visitor(browser, server), *write(folder, rows)) for rows in (2000, 10_000, 1_000_000))
    rows = ([step, f"{large[step]:.1f} s", f"{small[step]:.1f} s"] for step in large)
    show(["In Chromium", "1,000,000 rows", "10,000 rows"], rows)


if __name__ == "__main__":
    parts = {"command": command, "groups": groups, "adult": adult, "pages": pages}
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[1:] or parts:
            parts[part](Path(temporary))

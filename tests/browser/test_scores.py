"""The cutoff and the dial on a real file, with the server paused, against counts made here."""

import io
import signal
from contextlib import contextmanager

import pandas as pd
import pytest

pytestmark = pytest.mark.browser

PLAN = """
protected = ["sex", "race"]
positive_is = "favourable"
identifier = "id"
score = { column = "score", cutoff = 0.5 }
outcome = { column = "income", positive = [">50K"] }
"""


@pytest.fixture
def people(visitor, shared, tmp_path):
    frame = pd.read_csv(shared / "adult-scored.csv", nrows=4000, usecols=["sex", "race", "income", "score"])
    frame.insert(0, "id", [f"P{number:05}" for number in frame.index])
    frame.to_csv(tmp_path / "adult.csv", index=False)
    (tmp_path / "plan.toml").write_text(PLAN)
    visitor.start(tmp_path / "adult.csv", tmp_path / "plan.toml")
    return frame.assign(rich=frame["income"] == ">50K")


@contextmanager
def paused(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def figures_of(explorer, group):
    return explorer.locator("tbody tr").filter(has_text=group).locator("td").all_inner_texts()


def test_the_cutoff_and_the_dial_answer_without_the_server(visitor, server, people):
    page, explorer = visitor.page, visitor.page.locator(".fd-explorer")
    women, men = (rows for _, rows in people.groupby("sex"))

    def check_cutoff(cutoff):
        met = women["score"] >= cutoff
        share, ratio, _, false_positives, _ = figures_of(explorer, "Female")
        assert share.split("\n") == [f"{met.mean():.1%}", f"{met.sum():,} of {len(women):,}"]
        assert float(ratio) == pytest.approx(met.mean() / (men["score"] >= cutoff).mean(), abs=0.005)
        assert false_positives.strip() == f"{met[~women['rich']].mean():.1%}"

    visitor.go("Thresholds")
    visitor.look("thresholds")
    slider, box = explorer.get_by_role("slider"), explorer.get_by_role("spinbutton")
    with paused(server):
        check_cutoff(0.5)
        slider.focus()
        for _ in range(4):
            page.keyboard.press("ArrowLeft")
        check_cutoff(0.48)
        explorer.get_by_role("button", name="Higher cutoff").click()
        check_cutoff(0.485)
        area = explorer.locator(".plot").first.bounding_box()
        page.mouse.move(area["x"] + area["width"] / 2, area["y"] + 100)
        page.mouse.down()
        page.mouse.move(area["x"] + area["width"] / 4, area["y"] + 100, steps=4)
        page.mouse.up()
        assert 0.05 < float(box.input_value()) < 0.3
        check_cutoff(float(box.input_value()))

    box.fill("0.3141")
    box.press("Enter")
    visitor.wait_for("With a score of 0.3141 or more")
    check_cutoff(0.3141)
    page.keyboard.press("ArrowUp")  # The redrawing has not taken the keyboard away.
    check_cutoff(0.315)
    visitor.click("Intervals and charts at this cutoff, to export")
    visitor.wait_for("By sex, at a score of 0.315 or more")
    assert b"Tried: 0.315" in visitor.chart("Share selected at every cutoff, by sex", "SVG")

    visitor.go("Residual scores")
    visitor.look("residual-scores")
    table = pd.read_csv(io.BytesIO(visitor.download("Download every row's residual scores")))
    assert table["id"].tolist() == people["id"].tolist()
    with paused(server):
        for title, column, step in (
            ("The paper's residual", "residual", 70),
            ("Matched quantiles", "quantile_matched", 40),
        ):
            explorer.get_by_role("button", name=title).click()
            slider.focus()
            for _ in range(3):
                page.keyboard.press("ArrowLeft")
            moved = (1 - step / 100) * people["score"] + step / 100 * table[f"{column}_sex"]
            selected = moved.rank(ascending=False) <= (people["score"] >= 0.5).sum()
            assert figures_of(explorer, "Female")[1].strip() == f"{selected[women.index].mean():.1%}"
            assert f"to {(selected == people['rich']).mean():.1%}." in explorer.get_by_role("status").inner_text()
        explorer.get_by_role("button", name="Cumulative").click()
        assert "Share at or below" in explorer.text_content()
    visitor.click("These charts, to export")
    visitor.wait_for("After, by sex: matched quantiles, 40%, cumulative")
    assert visitor.crashes == []

"""Nothing leaves the machine, reaches another visitor, or outlasts the visit."""

import json
import os
import re
import signal
import socket
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import xgboost

import app
from fairdash import Plan
from fairdash.data.samples import lending
from tests.browser.driver import Visitor, serve

pytestmark = pytest.mark.browser

TITLES = [title for pages in app.PAGES.values() for title in pages.values()]
NAMING_NO_ATTRIBUTE = ["Data", "Breakdown", "Estimated groups", "Report"]
FEATURES = ["income", "debt_ratio", "late_payments", "area_rating"]
SECONDS_TO_RECONNECT = 4


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    command = [sys.executable, str(Path(__file__).with_name("watched_server.py")), "--port"]
    settings = {
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(SECONDS_TO_RECONNECT),
        "FAIRDASH_IDLE_HOURS": str(SECONDS_TO_RECONNECT / 3600),
    }
    with serve(tmp_path_factory.mktemp("watched"), command=command, environment=settings) as running:
        yield running


def ask(server):
    answer = server.folder / "answer"
    answer.unlink(missing_ok=True)
    (server.folder / "question").touch()
    while not answer.exists():
        assert server.process.poll() is None, server.log
        time.sleep(0.1)
    return json.loads(answer.read_text())


def assert_comes_to_hold_nothing(server):
    for _ in range(120):
        state = {key: value for key, value in ask(server).items() if key in ("held", "jobs", "children") and value}
        if not state:
            return
        time.sleep(0.5)
    pytest.fail(f"The server still has {state}")


def write_case(folder, secret, rows):
    """A file whose name, attribute and one group all hold the secret word, with its plan and its model."""
    people = lending(rows).drop(columns="applicant_id").rename(columns={"ethnicity": f"{secret}_origin"})
    people[f"{secret}_origin"] = people[f"{secret}_origin"].replace("Highland", f"{secret}land")
    inputs = pd.get_dummies(people[[*FEATURES, "sex"]])
    model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(inputs, people["score"] >= 0.5)
    people["score"] = model.predict_proba(inputs)[:, 1].round(6)
    plan = Plan(
        protected=[f"{secret}_origin", "sex"],
        positive_is="favourable",
        features=FEATURES,
        score={"column": "score", "cutoff": 0.5},
        outcome={"column": "repaid", "positive": ["yes"]},
        # Named here, so that training changes no setting and so does not restart the model's process.
        repair={"attribute": f"{secret}_origin", "folds": 20},
    )
    data, plan_file, model_file = (folder / f"{secret}.{kind}" for kind in ("csv", "toml", "json"))
    people.to_csv(data, index=False)
    plan_file.write_text(plan.to_toml())
    model.save_model(model_file)
    return data, plan_file, model_file


def start_long_job(visitor, server, folder, secret):
    data, plan, model = write_case(folder, secret, 60_000)
    # Large enough that the web framework would, by default, pass it through a temporary file.
    assert data.stat().st_size > 2_000_000
    visitor.start(data, plan)
    visitor.go("Individuals")
    visitor.upload("Model file", model)
    visitor.wait_for("Using the")
    visitor.go("Alternatives")
    visitor.click("Remedies")
    visitor.click("Train and compare")
    state = ask(server)
    assert state["jobs"] and state["children"] and "Table" in state["held"]
    return state


def test_markup_in_names_is_shown_literally_and_fetches_nothing(visitor, server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        bait = f"http://127.0.0.1:{listener.getsockname()[1]}"
        attribute, feature = f"![a]({bait}/a)", f"<img src={bait}/f>"
        stratum, score = f"[s]({bait}/s) :red[x]", "$x$ *score* <b>"
        groups = {
            "Highland": f"![g]({bait}/g)",
            "Coastal": f"<img src={bait}/h>",
            "River": "$5-$9 <b>",
            "Island": "=1+1",
        }
        columns = {"ethnicity": attribute, "area_rating": feature, "purpose": stratum, "score": score}
        people = lending(1500).replace({"ethnicity": groups, "purpose": {"Car": f"<a href={bait}>car"}})
        data = tmp_path / "![n](n) <img src=n> **n**.csv"
        people.rename(columns=columns).to_csv(data, index=False)
        plan = Plan(
            protected=[attribute, "sex"],
            positive_is="favourable",
            features=["income", feature],
            intersections=[[attribute, "sex"]],
            strata=[stratum],
            score={"column": score, "cutoff": 0.5},
            outcome={"column": "repaid", "positive": ["yes"]},
            attributes={attribute: {"influences": [feature]}},
            local_law_144={"sex": "sex", "race": attribute},
            limits=[{"metric": "impact_ratio", "attribute": attribute, "min": 0.8}],
            model={"stand_in": True},
        )
        (tmp_path / "plan.toml").write_text(plan.to_toml())
        visitor.start(data, tmp_path / "plan.toml")

        seen = {}
        for title in TITLES:
            visitor.go(title)
            visitor.wait_until_computed()
            seen[title] = ""
            for tab in visitor.main.get_by_role("tab").all() or [None]:
                if tab:
                    tab.click()
                    visitor.settle()
                seen[title] += visitor.page.locator("body").text_content().replace("\u2060", "")
                assert not visitor.page.locator(f"img, a[href^='{bait}'], .katex").count(), title
            assert data.name in seen[title] and (attribute in seen[title] or title in NAMING_NO_ATTRIBUTE), title
            # Markup that had been acted on would leave an address without the signs around it, or a backslash.
            assert not re.search(r"\\[\[<*$]|&lt;|&amp;", seen[title]), title
        for title in ("Attributes", "Parity", "Adverse impact", "Like with like", "Thresholds", "Residual scores"):
            assert all(group in seen[title] for group in groups.values()), title
        assert feature in seen["Protected share"] and stratum in seen["Like with like"] and score in seen["Attributes"]

        visitor.go("Report")
        visitor.click("Make the report")
        assert visitor.download("PDF report").startswith(b"%PDF")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert set(ask(server)["contacted"]) <= {"127.0.0.1"}
    # With every page drawn, this finds any widget that was given a function that holds data.
    visitor.forget()
    assert_comes_to_hold_nothing(server)


def test_visitors_never_meet_and_one_cannot_hold_up_the_other(visitor, browser, server, tmp_path):
    assert_comes_to_hold_nothing(server)
    [model_process] = start_long_job(visitor, server, tmp_path, "heron")["children"]

    other = Visitor(browser, server)
    other.go("Compare")
    assert "There is nothing to audit yet" in other.text()
    other.go("Data")
    other.start(*write_case(tmp_path, "otter", 600)[:2])
    other.go("Compare")
    assert "otterland" in other.text() and visitor.page.locator(".st-key-progress").count()

    os.kill(model_process, signal.SIGKILL)
    for title in ("Attributes", "Compare", "Parity", "Individuals", "Report"):
        for guest, own, foreign in ((visitor, "heron", "otter"), (other, "otter", "heron")):
            guest.go(title)
            assert own in guest.page.content() and foreign not in guest.page.content(), title
    other.wait_until_computed()
    assert json.loads(other.download("Saved result"))["input"]["rows"] == 600
    other.close()


def test_forgetting_stops_the_work_and_leaves_nothing_in_memory_on_disk_or_in_the_log(visitor, server, tmp_path):
    assert_comes_to_hold_nothing(server)
    start_long_job(visitor, server, tmp_path, "badger")
    visitor.go("Report")
    assert b"badgerland" in visitor.download("Saved result")
    assert visitor.download("PDF report").startswith(b"%PDF")
    (tmp_path / "badger.fairdash").write_bytes(visitor.download("Save the case"))
    visitor.go("Data")
    visitor.start(tmp_path / "badger.fairdash")
    (tmp_path / "badger-ragged.csv").write_text("sex,score\nF,1\nbadger,2,3\nF,4\nM,5\n")
    visitor.start(tmp_path / "badger-ragged.csv")
    visitor.forget()
    assert "badger" not in visitor.page.content()
    assert_comes_to_hold_nothing(server)

    # Compiled code and fonts are all that it may write, even for a moment. The eight letters are Python's own check
    # that the temporary folder works.
    allowed = re.compile(r"__pycache__|matplotlib|/fairdash-fonts-|watched\d/\w{8}$|^answer\.part$|^/dev/null$")
    written = [path for path in ask(server)["written"] if not allowed.search(path)]
    assert written == []
    kept = [path for path in server.folder.rglob("*") if path.is_file() and path.name != "answer"]
    assert server.folder / "server.log" in kept
    assert [path for path in kept if b"badger" in path.read_bytes()] == []


def test_the_idle_hours_do_the_same(browser, server, tmp_path):
    assert_comes_to_hold_nothing(server)
    guest = Visitor(browser, server)
    start_long_job(guest, server, tmp_path, "stoat")
    guest.close()
    assert_comes_to_hold_nothing(server)


@pytest.mark.parametrize("kind", ["file", "probe"])
def test_an_uploaded_plan_opens_no_path(kind, visitor, server, tmp_path):
    data, plan, model = write_case(tmp_path, "marten", 300)
    plan.write_text(Plan.load(plan).replace(model={kind: str(model)}).to_toml())
    visitor.start(data, plan)
    visitor.go("Individuals")
    visitor.wait_until_computed()
    assert "which has not been uploaded" in visitor.text()
    state = ask(server)
    assert any(path.endswith("individuals.py") for path in state["opened"])
    assert [path for path in state["opened"] if "marten" in path] == []


def test_any_address_but_localhost_brings_a_warning(visitor, browser, server, tmp_path):
    warning = "Put it behind an authenticating proxy"
    assert warning not in server.log and warning not in visitor.page.content()
    if sys.platform != "linux":
        pytest.skip("Only Linux has further loopback addresses")
    # Still loopback, so that the test exposes nothing, but not an address that fairdash knows to be private.
    command = [sys.executable, "-m", "fairdash", "--host", "127.0.0.2", "--port"]
    with serve(tmp_path, command=command, host="127.0.0.2") as elsewhere:
        guest = Visitor(browser, elsewhere)
        assert warning in elsewhere.log and warning in guest.page.content()
        guest.close()

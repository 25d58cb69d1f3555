"""A dashboard on loopback, and a visitor who uses it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = os.environ.get("FAIRDASH_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
PATIENCE_MS = int(os.environ.get("FAIRDASH_PATIENCE_MS", 120_000))
QUIET_MS = 300


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    folder: Path
    """Its home, temporary and working folder, which also holds its log."""

    @property
    def log(self):
        return (self.folder / "server.log").read_text()


@contextmanager
def serve(folder, command=None, host="127.0.0.1", environment=None):
    with socket.socket() as probe:
        probe.bind((host, 0))
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port"]
    own_folders = {"HOME": str(folder), "TMPDIR": str(folder), "STREAMLIT_SERVER_HEADLESS": "true"}
    environment = os.environ | own_folders | (environment or {})
    url = f"http://{host}:{port}"
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen([*command, str(port)], cwd=folder, env=environment, stdout=log, stderr=log)
    server = Server(url, process, folder)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            assert process.poll() is None, server.log
            try:
                direct.open(f"{url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.2)
        yield server
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    # Routing requests through the test instead would turn the cache off, and double the time of every visit.
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*quiet, only_loopback])
        yield browser
        browser.close()


class Visitor:
    """Requests to anywhere but the dashboard are listed in `strays`. None can leave the machine."""

    def __init__(self, browser, server, theme="light"):
        self.context = browser.new_context(viewport={"width": 1366, "height": 800}, color_scheme=theme)
        self.context.set_default_timeout(PATIENCE_MS)
        self.strays, self._own = [], (server.url + "/", "blob:", "data:")
        self.context.on("request", self._note)
        self.page = self.context.new_page()
        self.crashes = []
        self.page.on("pageerror", lambda error: self.crashes.append(error.message))
        self.page.goto(server.url)
        self.wait_for("Or try a sample")

    def _note(self, request):
        if not request.url.startswith(self._own):
            self.strays.append(request.url)

    def close(self):
        self.context.close()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    def text(self):
        """What the page says, without the invisible joiners that keep users' text from becoming markup."""
        return self.main.inner_text().replace("\u2060", "")

    def settle(self):
        """Wait until the server has answered for everything done so far, however busy the machine is."""
        self.page.evaluate("window.restingSince = window.awaitedAnswer = null")
        self.page.wait_for_function(
            """quiet => {
                const keeper = window.fairdashKeeper, app = document.querySelector('[data-testid=stApp]');
                const unfinished = document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
                if (!app) return true;
                if (!keeper || keeper.held || keeper.leftAt) return false;
                if (window.awaitedAnswer) return keeper.answered >= window.awaitedAnswer && !unfinished;
                const answering = keeper.answered < keeper.asked;
                const busy = unfinished || (app.dataset.testScriptState !== 'notRunning' && !answering);
                window.restingSince = busy ? null : window.restingSince ?? performance.now();
                if (!busy && performance.now() - window.restingSince > quiet) {
                    if (!answering) keeper.ask();
                    window.awaitedAnswer = answering ? null : keeper.asked;
                }
                return false;
            }""",
            arg=QUIET_MS,
        )
        assert self.page.get_by_test_id("stApp").count(), f"The page went blank: {self.crashes}"
        faults = self.page.get_by_test_id("stException")
        assert not faults.count(), faults.first.inner_text()

    def wait_for(self, text):
        self.page.wait_for_function(
            "text => document.body.innerText.replaceAll('\\u2060', '').includes(text)"
            " || document.querySelector('[data-testid=stException]')",
            arg=text,
        )
        self.settle()

    def wait_until_computed(self):
        self.settle()
        while self.page.locator(".st-key-progress").count():
            self.page.locator(".st-key-progress").wait_for(state="detached", timeout=5 * PATIENCE_MS)
            self.settle()

    def go(self, title):
        link = self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True)
        more = self.page.get_by_test_id("stSidebarNavViewButton").filter(has_text="more")
        link.or_(more).first.wait_for()
        if not link.is_visible():
            more.click()
        link.click()
        self.main.get_by_role("heading", name="fairdash" if title == "Data" else title, exact=True).first.wait_for()
        self.settle()

    def click(self, name, within=None):
        """Press a button, or pick a radio option, tab, tick box or collapsed part, by its words."""
        (within or self.page).get_by_text(name, exact=True).locator("visible=true").first.click()
        self.settle()

    def upload(self, label, path):
        picker = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        chosen = picker.locator("input[type=file]").first.element_handle()
        chosen.set_input_files(path)
        # The picker is replaced by an empty one once the server has taken the file.
        self.page.wait_for_function("input => !input.isConnected", arg=chosen)
        self.settle()

    def refresh(self):
        self.page.reload()
        self.page.get_by_test_id("stApp").wait_for()
        self.settle()

    def forget(self):
        self.click("Forget this data")
        if self.page.get_by_role("button", name="Forget without saving").count():
            self.click("Forget without saving")

    def start(self, data, plan=None):
        """Upload a data file and, if given, a plan."""
        if plan:
            self.upload("To resume", plan)
        self.upload("Your data", data)

    def _field(self, label, kinds):
        selector = ", ".join(f"[data-testid={kind}]" for kind in kinds)
        caption = self.page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
        return self.page.locator(selector).filter(has=caption).locator("visible=true").first

    def choose(self, label, *options, close=True):
        """Pick options in a select box or a multiple select."""
        for option in options:
            field = self._field(label, ["stSelectbox", "stMultiSelect"])
            stays_open = field.get_attribute("data-testid") == "stMultiSelect"
            field.locator("input").first.click()
            field.locator("input").first.fill(option)
            self.page.get_by_role("option", name=option, exact=True).first.click()
            if stays_open:
                self.page.keyboard.press("Escape" if close else "Tab")
            self.settle()

    def clear(self, label):
        self._field(label, ["stSelectbox", "stMultiSelect"]).get_by_role("button", name="Clear").first.click()
        self.page.keyboard.press("Escape")
        self.settle()

    def type(self, label, text):
        """Type in a box without pressing Enter or leaving it."""
        box = self._field(label, ["stTextInput", "stNumberInput", "stTextArea"]).locator("input, textarea").first
        box.fill(text)
        return box

    def fill(self, label, text):
        self.type(label, text).blur()
        self.settle()

    def download(self, name, index=0):
        """Press a download button and return the file's bytes."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).locator("visible=true").nth(index).click()
        return Path(started.value.path()).read_bytes()

    def chart(self, title, file_format):
        """Download the chart whose title holds these words."""
        rows = self.main.get_by_test_id("stHorizontalBlock").filter(has_text=title)
        rows.get_by_role("button", name="Download").locator("visible=true").first.click()
        content = self.download(file_format)
        self.page.keyboard.press("Escape")
        self.page.get_by_test_id("stPopoverBody").wait_for(state="hidden")
        return content

    def tab_to(self, words):
        """Press Tab until the control with these words has the focus."""
        for _ in range(200):
            self.page.keyboard.press("Tab")
            if self.page.evaluate("document.activeElement.innerText") == words:
                return
        raise AssertionError(f"The keyboard does not reach “{words}”.")

    def look(self, name):
        """The finished page's text. FAIRDASH_SCREENSHOTS names a folder for a picture of it."""
        self.wait_until_computed()
        if folder := os.environ.get("FAIRDASH_SCREENSHOTS"):
            self.screenshot(Path(folder) / f"{name}.png")
        return self.text()

    def screenshot(self, path):
        """The whole page, which scrolls inside the window."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("element => element.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": max(size["height"], min(height, 6000))})
        self.page.wait_for_timeout(700)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)

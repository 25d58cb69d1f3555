"""Retake the manual's pictures, on the lending sample: python -m benchmarks.screenshots"""

import tempfile
from pathlib import Path

from tests.browser.driver import ROOT, Visitor, chromium, serve

IMAGES = ROOT / "docs" / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as server, chromium() as browser:
        visitor = Visitor(browser, server)
        visitor.click("Open the lending sample")
        visitor.wait_for("Further findings")
        visitor.wait_until_computed()
        visitor.page.mouse.move(1300, 700)
        visitor.page.screenshot(path=IMAGES / "findings.png")
        for page, picture in (("Thresholds", "thresholds"), ("Attributes", "set-up")):
            visitor.go(page)
            visitor.wait_until_computed()
            visitor.page.screenshot(path=IMAGES / f"{picture}.png")
        visitor.go("Compare")
        visitor.click("Add a second slice")
        visitor.click("Second slice")
        visitor.choose("Narrow by", "purpose", close=False)
        visitor.choose("purpose is", "Business", close=False)
        visitor.click("Compare", visitor.main)
        visitor.wait_until_computed()
        visitor.page.screenshot(path=IMAGES / "side-by-side.png")


if __name__ == "__main__":
    main()

import json

import pytest

from fairdash.data.samples.loans import lending, lending_model

pytestmark = pytest.mark.browser


def test_an_auditor_finds_what_carries_the_gap_and_downloads_a_better_model(visitor):
    visitor.page.get_by_role("button", name="Open the lending sample").click()
    visitor.main.get_by_role("heading", name="Compare", exact=True).wait_for()
    visitor.go("Individuals")
    visitor.click("Which inputs carry the gap")
    visitor.wait_for("through area_rating")
    visitor.click("Change one person's inputs, and see the score move")
    visitor.fill("area_rating", "3")
    changed = lending_model(lending().head(1).assign(area_rating=3))[0]
    visitor.wait_for(f"{changed:.3f}, {'favourable' if changed >= 0.5 else 'adverse'}")
    visitor.look("individuals-inputs")

    visitor.go("Alternatives")
    visitor.click("Search for an alternative")
    visitor.wait_for("Under a less discriminatory model")
    assert "Highland" in visitor.look("alternatives-search")
    visitor.click("The audited score")
    assert "as the cutoff moves" in visitor.look("alternatives-cutoffs")
    visitor.click("Another model")
    inputs = json.loads(visitor.download("Download the alternative model"))["learner"]["feature_names"]
    assert "income" in inputs and not {"ethnicity", "sex", "age"} & set(inputs)

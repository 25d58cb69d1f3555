import json

import pandas as pd
import pytest

from fairdash import Plan

pytestmark = pytest.mark.browser

GROUPS = {"White": (540, 900), "Black": (290, 500), "Hispanic": (90, 300), "Samoan": (3, 6)}


def test_the_auditor_sees_what_a_publication_loses_and_can_pool_instead(visitor, tmp_path):
    data, plan, public = (tmp_path / name for name in ("hiring.csv", "plan.toml", "public.json"))
    rows = [(race, int(n < hired)) for race, (hired, size) in GROUPS.items() for n in range(size)]
    pd.DataFrame(rows, columns=["race", "hired"]).to_csv(data, index=False)
    keys = {"decision": {"column": "hired", "positive": ["1"]}, "report": {"suppress_below": 10}}
    plan.write_text(Plan(protected=["race"], positive_is="favourable", **keys).to_toml())
    visitor.start(data, plan)
    visitor.go("Report")
    visitor.wait_until_computed()
    assert "takes away" in visitor.text() and "1 finding is withheld" in visitor.text()
    public.write_bytes(visitor.download("Result for publication"))
    assert json.loads(public.read_bytes())["input"]["groupings"][0]["sizes"] == [900, 500, None, None]
    visitor.click("Pool these groups")
    visitor.wait_until_computed()
    assert "takes away" not in visitor.text()
    assert json.loads(visitor.download("Result for publication"))["findings"][0]["group"] == "Hispanic or Samoan"
    visitor.click("Two audits")
    visitor.upload("The other audit", public)
    visitor.click("Swap first and second")
    visitor.click("Reopen and verify")
    visitor.upload("Saved result", public)
    visitor.click("Verify")
    visitor.wait_for("The result stands.")
    visitor.go("Attributes")
    assert "2 withheld groups, together" in visitor.text() and "153" not in visitor.text()

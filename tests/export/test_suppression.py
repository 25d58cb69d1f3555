import io
import itertools
import random

import openpyxl
import pytest

from fairdash import run_audit
from fairdash.data.samples import SAMPLES
from fairdash.export.documents.report import report_document
from fairdash.export.publication.suppression import suppress
from fairdash.export.workbook import workbook
from fairdash.views.contents import SECTIONS

LARGE = [("North", "F", 120, 200), ("North", "M", 180, 300), ("South", "F", 30, 150), ("South", "M", 45, 100)]
CROSSED = {"intersections": [["region", "sex"]]}


def everything_published(audit):
    book = openpyxl.load_workbook(io.BytesIO(workbook(audit)))
    return repr(report_document(audit)), [list(sheet.values) for sheet in book]


def test_a_small_group_takes_the_next_smallest_with_it(hiring):
    audit = hiring([*LARGE, ("East", "F", 20, 50), ("Isle", "F", 1, 4)])
    published = suppress(audit, 10)
    assert published.audit.withheld.groups == {"region": ("East", "Isle"), "sex": ()}
    assert "“East” and “Isle”" in published.explanation
    hidden = [result for result in published.audit.results if result.group in ("East", "Isle")]
    assert hidden and all({r.value, r.low, r.high, r.p, r.n, *r.extra.values()} == {None, True} for r in hidden)
    assert published.audit.find("positive_rate", None, "region", "South").value == 0.3


def test_nothing_published_depends_on_how_the_withheld_people_divide(hiring):
    def published(east, isle):
        cells = [*LARGE, ("East", "F", *east), ("Isle", "F", *isle)]
        # The search for subgroups halves the people at random, so any change of rows gives it other halves.
        sections = [section.key for section in SECTIONS if section.key != "subgroups"]
        return everything_published(hiring(cells, report={"suppress_below": 10, "sections": sections}, **CROSSED))

    one, other = published((3, 9), (5, 5)), published((7, 8), (1, 6))
    assert one[0] == other[0]


def test_gaps_and_ratios_that_would_give_a_withheld_rate_away_are_withheld(hiring):
    audit = suppress(hiring([*LARGE, ("East", "F", 45, 50), ("Isle", "F", 1, 4)]), 10).audit
    assert audit.find("demographic_parity", "max_pairwise", "region").value is None
    assert audit.find("impact_ratio", "vs_highest", "region", "South").value is None
    assert audit.find("impact_ratio", "vs_reference", "region", "South").value == 0.5


def test_no_row_or_column_of_an_intersection_isolates_a_few_people(hiring):
    generator = random.Random(2)
    for _ in range(10):
        sizes = {cell: generator.choice([2, 7, 25, 40, 60]) for cell in itertools.product("ABCD", "FMX")}
        sizes["A", "F"] = 500
        published = suppress(hiring([(*cell, 1, size) for cell, size in sizes.items()], **CROSSED), 10).audit
        hidden = {name: set(groups) for name, groups in published.withheld.groups.items()}
        if "region × sex" not in hidden:  # It went whole, with its reference.
            continue
        cells = {tuple(name.split(" × ")) for name in hidden["region × sex"]}
        assert {cell for cell, size in sizes.items() if size < 10} <= cells
        for value in set("ABCDFMX") - hidden["region"] - hidden["sex"]:
            unseen = [sizes[cell] for cell in cells if value in cell]
            assert not unseen or sum(unseen) >= 10


def test_a_stand_in_size_is_never_printed(hiring):
    audit = hiring([*LARGE, ("East", "F", 20, 70), ("Isle", "F", 1, 4)], report={"suppress_below": 10})
    _, sheets = everything_published(audit)
    tables = [
        block
        for block in itertools.chain(*(one.blocks for one in report_document(audit).chapters))
        if hasattr(block, "rows")
    ]
    rows = [row for table in [*sheets, *(table.rows for table in tables)] for row in table if "Isle" in row]
    assert rows and not any(type(cell) in (int, float) for row in rows for cell in row)


@pytest.mark.parametrize("sample", ["hiring", "admissions"])
@pytest.mark.parametrize("threshold", [30, 200])
def test_no_published_figure_or_chart_row_rests_on_too_few(sample, threshold, quick, reported):
    audit = run_audit(SAMPLES[sample].generate(), SAMPLES[sample].plan, only=quick)
    published = suppress(audit, threshold).audit
    counts = [r.n for r in published.results] + [n for detail in published.details for n in detail.columns.get("n", ())]
    assert min(filter(None, counts)) >= threshold
    assert f"fewer than {threshold} people are withheld" in repr(
        report_document(reported(audit, suppress_below=threshold))
    )

"""Changing only the withheld people changes nothing that is published about their groups."""

import functools
import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from fairdash import Audit
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.report import report_document
from fairdash.export.documents.word import brief_docx
from fairdash.export.publication import suppression
from fairdash.export.publication.publishing import publishable_result
from fairdash.export.publication.suppression import suppress
from fairdash.export.workbook import workbook
from fairdash.metrics.privacy import RestsOn, is_withheld
from fairdash.metrics.registry import METRICS, metric
from fairdash.views.contents import SECTIONS

SMALL = ["East", "Isle"]
WITHHELD = [*SMALL, *(f"{region} × {sex}" for region in (*SMALL, "West") for sex in "FM")]
PLANS = ["decisions", "amounts", "population", "estimated"]
REGRESSIONS = ["adjusted_difference", "adjusted_percent_difference", "adjusted_odds_ratio", "outcome_at_equal_score"]
TABLES = {name: (one, table) for one in METRICS if one.privacy for name, table in one.privacy.tables.items()}


def regrouped(people):
    """The same eighteen people, with the best scores in another group, and that group the larger."""
    changed = people.copy()
    rows = people[people.region.isin(SMALL)].sort_values("score").index
    changed.loc[rows, "region"] = ["East"] * 5 + ["Isle"] * 13
    return changed


@pytest.fixture(scope="module")
def pairs(people, audit_of):
    @functools.cache
    def pair(name):
        return [audit_of(frame, name, every_measure=name == "decisions") for frame in (people, regrouped(people))]

    return pair


@pytest.fixture(params=[name if name == "population" else pytest.param(name, marks=pytest.mark.slow) for name in PLANS])
def pair(request, pairs):
    return pairs(request.param)


def with_pooled_figures_of(audit, other):
    """Figures over everyone, and models fitted to everyone, may move with any row: hold them still."""

    def is_pooled(row):
        measure = metric(row.metric)
        is_fitted = measure.fitted is not None and measure.fitted.has_form(row.form)
        # One regression gives every estimated group's figure, and one every group's gap after controls.
        is_fitted = is_fitted or str(row.form).endswith("_estimated") or row.metric in REGRESSIONS
        # That a ratio against the highest group is withheld shows that this is some withheld group, and no more.
        is_against_one = any(one and one.extra.get("compared_with") in WITHHELD for one in (row, other.find(*row.key)))
        return row.group not in SMALL and (is_fitted or is_against_one or measure.privacy.of(row) is RestsOn.EVERYONE)

    def table_is_pooled(detail):
        measure, table = TABLES.get(detail.name, (None, None))
        is_fitted = measure and (
            measure.key in REGRESSIONS or (measure.fitted and measure.fitted.has_table(detail.name))
        )
        # Each shown person's nearest look-alike, or other group to be swapped to, may be a withheld one.
        return table and (is_fitted or measure.privacy.figures is not RestsOn.GROUP or table.rows is RestsOn.EVERYONE)

    tables = {detail.key: detail for detail in other.details if table_is_pooled(detail)}
    return replace(
        audit,
        results=tuple((other.find(*row.key) or row) if is_pooled(row) else row for row in audit.results),
        details=tuple(tables.get(detail.key, detail) for detail in audit.details),
    )


def rounded(text):
    """Sums taken in another order differ in their last digits."""
    return re.sub(r"-?\d+\.\d{9,}(e-?\d+)?", lambda number: f"{float(number[0]) + 1e-13:.7f}", text).replace(
        "-0.0000000", "0.0000000"
    )


def every_format(audit):
    """The PDFs, Word files and charts are all drawn from the two documents, and from nothing else."""
    published = publishable_result(audit)
    everything = replace(
        audit, plan=audit.plan.replace(report=dict(audit.plan.report) | {"sections": [s.key for s in SECTIONS]})
    )
    book = openpyxl.load_workbook(io.BytesIO(workbook(everything)))
    reopened = Audit.from_json(published.to_json())
    formats = {
        "saved result": published.to_json(),
        "report": "\n".join(repr(block) for one in report_document(everything).chapters for block in one.blocks),
        "brief": repr(brief_document(audit)),
        "Word": zipfile.ZipFile(io.BytesIO(brief_docx(audit)[0])).read("word/document.xml").decode(),
        "workbook": "\n".join(repr(row) for sheet in book for row in sheet.values),
        "pages": "\n".join(repr(block) for section in SECTIONS for block in section.blocks(reopened)),
    }
    return {name: rounded(text) for name, text in formats.items()}


def around_the_difference(one, other):
    at = next((place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), 0)
    return one[:110], one[max(0, at - 60) : at + 30], other[at : at + 30]


def test_every_measure_says_whom_it_rests_on():
    assert [one.key for one in METRICS if one.privacy is None] == []


@pytest.mark.slow
def test_the_plans_here_give_every_measure(pairs):
    """For a new measure, add its input to one of the plans in conftest.py."""
    given = {row.metric for name in PLANS for row in pairs(name)[0].results if row.value is not None}
    assert [one.key for one in METRICS if one.key not in given] == []


def test_every_table_says_whom_it_rests_on(pair):
    assert {detail.name for detail in pair[0].details} <= set(TABLES)


def test_nothing_published_depends_on_how_the_withheld_people_divide(pair, monkeypatch):
    # How many findings were withheld is said on purpose, so that none vanishes silently. It names no group.
    monkeypatch.setattr(suppression, "_lost_findings", lambda audit, published: ())
    one, other = pair
    assert suppress(one, 10).groups["region"] == suppress(other, 10).groups["region"] == set(SMALL)
    first, second = every_format(one), every_format(with_pooled_figures_of(other, one))
    for name in first:
        differing = [
            lines
            for lines in zip(first[name].splitlines(), second[name].splitlines(), strict=False)
            if len(set(lines)) > 1
        ]
        assert not differing, f"{name}: {[around_the_difference(*lines) for lines in differing[:12]]}"
        assert len(first[name]) == len(second[name]), name


def test_no_row_names_a_withheld_group_unless_it_is_blank(pair):
    published = suppress(pair[0], 10).audit
    assert sum(row.value is not None for row in published.results) > 5
    for row in published.results:
        if re.search("East|Isle", repr(row)):
            assert is_withheld(row)
            assert {row.value, row.low, row.high, row.p, row.n, *row.extra.values()} == {None, True}
    assert not re.search("East|Isle", repr(published.details))


def test_no_published_number_is_an_average_of_a_withheld_group(pair, people):
    """This would catch a figure or table that is declared to rest on everyone, and does not."""
    means = people[people.region.isin(SMALL)].groupby("region").mean(numeric_only=True).drop(columns="good")

    def holds_a_mean(audit):
        numbers = np.array(re.findall(r"\d+\.\d{8,}", audit.to_json()), float)
        return np.isclose(numbers[:, None], means.to_numpy().ravel(), rtol=1e-9, atol=0).any()

    assert not holds_a_mean(suppress(pair[0], 10).audit)
    leak = replace(pair[0].results[0], value=means.score["Isle"])
    assert holds_a_mean(replace(pair[0], results=(leak,)))

"""Stata, SPSS and SAS files. Each is read in a process of its own."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from fairdash import InputError
from fairdash.data.reading import read_table
from fairdash.data.roles.labels import read_labels
from fairdash.plan import FileSettings, LabelRole, Plan

PEOPLE = pd.DataFrame({"sex": [1, 2, 2, None], "age": [31, 45, 99, 28], "town": ["Köln", "Bonn", "", "Ulm"]})
LABELS = {"sex": {1: "Male", 2: "Female"}, "age": {99: "Refused"}}


def saved(write, path, **options):
    write(PEOPLE, str(path / "file"), **options)
    return (path / "file").read_bytes()


def column(table, name):
    return [table.text(name, row) for row in range(len(table))]


@pytest.mark.slow
@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_labels_replace_codes_but_not_the_numbers_of_a_scale(write, tmp_path):
    content = saved(write, tmp_path, variable_value_labels=LABELS)
    table = read_table(content, "file")
    assert column(table, "sex") == ["Male", "Female", "Female", ""]
    assert column(table, "town") == list(PEOPLE["town"])
    assert column(table, "age") == ["31", "45", "", "28"]
    assert column(read_table(content, "file", FileSettings(value_labels=False)), "sex") == ["1", "2", "2", ""]
    with pytest.raises(InputError, match="file cannot be read"):
        read_table(content[:200], "file")


def test_an_older_stata_file_from_another_writer():
    content = io.BytesIO()
    frame = pd.DataFrame({"sex": pd.Categorical(["F", "M"]), "born": pd.to_datetime(["1980-02-29", "1955-12-01"])})
    frame.to_stata(content, version=114, write_index=False, convert_dates={"born": "td"})
    table = read_table(content.getvalue(), "file")
    assert (column(table, "sex"), column(table, "born")) == (["F", "M"], ["1980-02-29", "1955-12-01"])


def test_a_sas_transport_file(tmp_path):
    table = read_table(saved(pyreadstat.write_xport, tmp_path), "file")
    assert (column(table, "sex"), column(table, "age")) == (["1", "2", "2", ""], ["31", "45", "99", "28"])


def test_a_stata_file_is_read_as_its_program_shows_it():
    frame = pd.DataFrame(
        {
            "hired": np.int8([0, 0, 1, 1, 1]),
            "pay": [410.0, -2.0, 395.0, -4.0, 520.0],
            "score": np.float32([0.7, 0.7, 0.2, 0.9, 0.7]),
            "month": pd.to_datetime(["2024-03-01"] * 5),
            "quarter": pd.to_datetime(["2023-10-01"] * 5),
            "town": ["Köln"] * 5,
        }
    )
    content = io.BytesIO()
    labels = {"hired": {0: "Yes", 1: "No"}, "pay": {-2: "Don't know", -4: "Not in this wave"}}
    dates = {"month": "tm", "quarter": "tq"}
    frame.to_stata(content, version=114, write_index=False, convert_dates=dates, value_labels=labels)
    table = read_table(content.getvalue(), "file", FileSettings(encoding="latin-1"))
    assert column(table, "pay") == ["410", "", "395", "", "520"]
    assert table.numbers("score").values[0] == 0.7
    assert [table.text(name, 0) for name in ("month", "quarter", "town")] == ["2024-03", "2023-10", "Köln"]
    plan = Plan(protected=["town"], positive_is="favourable")
    for positive in ([0], ["Yes"], []):
        role = LabelRole(column="hired", positive=positive)
        assert read_labels(table, plan, role, "decision").binary.tolist() == [1, 1, 0, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("write", "written_as", "number"),
    [(pyreadstat.write_sav, "MOYR8", 13_928_630_400), (pyreadstat.write_xport, "MONYY7.", 23_436)],
)
def test_a_month_is_a_date_and_not_a_count_of_seconds_or_days(write, written_as, number, tmp_path):
    write(pd.DataFrame({"month": [float(number)]}), str(tmp_path / "file"), variable_format={"month": written_as})
    assert column(read_table((tmp_path / "file").read_bytes(), "file"), "month") == ["2024-03-01"]

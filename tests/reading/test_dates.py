"""Dates as people write them."""

import datetime

import numpy as np
import pandas as pd
import pytest

from fairdash import InputError, Plan
from fairdash.data.columns.column import read_column
from fairdash.data.columns.dates import holds_dates
from fairdash.data.reading import table_from_frame

DAYS = [
    datetime.date(1969, 1, 1) + datetime.timedelta(int(n)) for n in np.random.default_rng(1).integers(0, 30_000, 200)
]
FORMS = ["%Y-%m-%d", "%Y/%m/%d 09:30", "%Y-%m-%dT23:00:00+02:00", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y 1:05 PM", "%d.%m.%y"]
FORMS += ["%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y"]


def dates_of(cells, **settings):
    plan = Plan(protected=["sex"], positive_is="adverse", file=settings)
    return read_column(table_from_frame(pd.DataFrame({"day": cells})), plan, "day").dates


@pytest.mark.parametrize("form", FORMS)
def test_every_usual_form_gives_the_day_that_was_written(form):
    assert dates_of([day.strftime(form) for day in DAYS]).values.tolist() == DAYS


def test_typed_dates_and_cells_that_are_not_dates():
    assert dates_of(pd.to_datetime(DAYS)).values.tolist() == DAYS
    dates = dates_of(["2024-02-29", "2023-02-29", "", "n/a", "soon", "45000"])
    assert dates.values.tolist() == [datetime.date(2024, 2, 29), *[None] * 5]
    assert dates.is_text.tolist() == [False, True, False, False, True, True]


def test_an_order_that_the_column_does_not_show_is_asked():
    cells = ["01/01/2024", "03/04/2024"]
    with pytest.raises(InputError, match="“03/04/2024” on row 2 could have the day or the month first"):
        dates_of(cells)
    assert dates_of(cells, date_order="day_first").values[1] == np.datetime64("2024-04-03")
    assert dates_of(cells, date_order="month_first").values[1] == np.datetime64("2024-03-04")
    with pytest.raises(InputError, match="written in two ways"):
        dates_of(["13/01/2024", "01/13/2024"])


def test_a_column_of_dates_is_recognised_without_asking():
    table = table_from_frame(pd.DataFrame({"day": ["03/04/2024", ""], "n": [3, 4], "text": ["May", "June"]}))
    assert [holds_dates(table, name) for name in table.columns] == [True, False, False]

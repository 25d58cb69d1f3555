"""Joined and stacked files on Data."""

from tests.reading.test_workbooks_and_parquet import workbook


def test_two_sheets_of_one_workbook_each_have_their_own_sentence(space, visit):
    people = range(140)
    book = workbook(
        Sex=[["id", "sex"], *([n, "FM"[n % 2]] for n in people[:100])],
        Race=[["id", "race"], *([n, ["Black", "White"][n % 3 > 0]] for n in people)],
    )
    space.open_file(("id,hired\n" + "".join(f"{n},{int(n < 50)}\n" for n in people)).encode(), "first.csv")
    space.add_file(book, "people.xlsx")
    space.adopt(
        protected=["sex", "race"],
        positive_is="favourable",
        decision={"column": "hired"},
        join=[{"file": "people.xlsx", "on": ["id"], "read": {"sheet": sheet}} for sheet in ("Sex", "Race")],
    )
    assert [text.value for text in visit("data").text if "is joined" in text.value] == [
        "“people.xlsx, Sex” is joined on “id”: 100 of 140 rows found a match, and the other 40 stay in the audit "
        "with its columns empty.",
        "“people.xlsx, Race” is joined on “id”: 140 of 140 rows found a match.",
    ]
    assert space.job.audit().input.warnings[0].startswith("“people.xlsx, Sex” has no row for 40 people")

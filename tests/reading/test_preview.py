from streamlit.testing.v1 import AppTest

from fairdash.data.reading import read_table
from fairdash.data.reading.preview import describe, first_lines, first_rows
from fairdash.plan import FileSettings

UNTIDY = "Résumés\n\nsex;score\n F ;0,5\nM;0,25\nTotal;0,75\n".encode("cp1252")


def test_the_preview_says_what_was_detected_and_set_aside():
    table = read_table(UNTIDY, "file")
    assert describe(table) == (
        "2 rows and 2 columns, read from semicolon-separated text (Windows, Western) with decimal commas. "
        "Lines set aside: title (1), blank (1) and total (1)."
    )
    assert first_rows(table)["sex"].to_dict() == {"line 4": "F", "line 5": "M"}
    assert first_lines(UNTIDY, FileSettings()).splitlines()[:3] == ["1  Résumés", "2  ", "3  sex;score"]


def show(content):
    from pages._ui.preparing.preview import show_preview
    from pages._ui.shell.session import workspace

    if workspace().upload is None:
        workspace().open_file(content, "file")
    show_preview()


def opened(content):

    page = AppTest.from_function(show, args=(content,), default_timeout=60).run()
    return page, page.session_state["workspace"]


def choose(page, label, option):
    next(box for box in page.selectbox if box.label.startswith(label)).select(option).run()
    assert not page.exception


def test_a_file_that_fails_keeps_its_upload_until_a_setting_reads_it():
    page, space = opened("sex,hired\nF,1\nM,0\n".encode("utf-16-le"))
    assert "“encoding”" in space.file_error
    choose(page, "Encoding", "UTF-16, unmarked")
    assert (space.file_error, space.table.columns) == (None, ["sex", "hired"])
    assert space.draft["file"] == {"encoding": "utf_16_le"}


def test_an_override_can_be_taken_back():
    page, space = opened(b"sex,hired\nF,1\nM,0\n")
    choose(page, "Column names", "There are none")
    assert (len(space.table), space.draft["file"]) == (3, {"header_row": 0})
    choose(page, "Column names", "Detect")
    assert (len(space.table), space.draft.get("file", {})) == (2, {})

import datetime
import io
import shutil
import subprocess

import docx
import pytest
from pypdf import PdfReader

from fairdash.charts.spec import Axis, Dots, Series
from fairdash.export.documents.brief import brief_document
from fairdash.export.documents.document import Chapter, Document
from fairdash.export.documents.word import brief_docx, docx_bytes, report_docx
from fairdash.export.workbook import workbook
from fairdash.views.blocks import Aside, Bullets, Claim, Claims, Column, Estimate, Grid, Heading, Notice, Paragraph

CHART = Dots(title="Rates", caption="Right is more.", categories=["A"], series=[Series("", [1])], x=Axis("x"))
GRID = Grid("Hired", [Column("Group"), Column("Rate", "share")], [["A", Estimate(0.25, 0.13, 0.42, "8 of 32")]])


def opened(*blocks, **settings):
    document = Document("Audit", [Chapter("Findings", blocks)], **settings)
    return docx.Document(io.BytesIO(docx_bytes(document, day=datetime.date(2024, 3, 1))))


def test_headings_tables_and_charts_are_words_own():
    file = opened(Heading("By sex"), GRID, CHART, GRID, Bullets(["One", "Two"]))
    styled = [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs]
    assert {("Title", "Audit"), ("Heading 1", "Findings"), ("Heading 2", "By sex"), ("List Bullet", "Two")} <= {*styled}
    captions = [text for style, text in styled if style == "Caption"]
    assert captions == ["Table 1. Hired", "Figure 1. Rates", "Table 2. Hired"]
    header, row = file.tables[0].rows
    assert [cell.text for cell in row.cells] == ["A", "25.0% (13.0% to 42.0%)\n8 of 32"]
    assert header._tr.xpath("w:trPr/w:tblHeader") and not row._tr.xpath("w:trPr/w:tblHeader")
    assert [shape._inline.docPr.get("descr") for shape in file.inline_shapes] == ["Rates. Right is more."]


def test_the_file_says_who_made_it_and_on_what_paper():
    file = opened(author="A. Nowak", paper="letter")
    assert (file.core_properties.author, file.core_properties.created.date()) == ("A. Nowak", datetime.date(2024, 3, 1))
    assert round(file.sections[0].page_width.inches, 2) == 8.5


@pytest.mark.parametrize("name", ['</w:t>&"', "{ INCLUDETEXT x }", "null\x00byte"])
def test_a_name_stays_text(name):
    blocks = [Heading(name), Paragraph(name), Notice(name), Aside(name, [Bullets([name])])]
    file = opened(*blocks, Claims([Claim("Warning", name, name)]), Grid(name, [Column(name)], [[name]], name))
    text = "".join(file.element.xpath("//w:t/text()"))
    assert text.count(name.replace("\x00", "[U+0000]")) == 11
    assert {code.split()[0] for code in file.element.xpath("//w:instrText/text()")} == {"TOC", "SEQ"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_workbook_and_both_documents_with_the_answer_on_their_first_page(hiring, tmp_path):
    audit = hiring(
        [("North", "F", 120, 200), ("North", "M", 180, 300), ("South", "F", 30, 150), ("South", "M", 45, 100)]
    )
    (tmp_path / "brief.docx").write_bytes(brief_docx(audit)[0])
    (tmp_path / "report.docx").write_bytes(report_docx(audit)[0])
    (tmp_path / "figures.xlsx").write_bytes(workbook(audit))
    command = [
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "pdf",
    ]
    subprocess.run([*command, "brief.docx", "report.docx", "figures.xlsx"], cwd=tmp_path, check=True)
    brief, report, figures = (
        ["".join(page.extract_text().split()) for page in PdfReader(tmp_path / f"{name}.pdf").pages]
        for name in ("brief", "report", "figures")
    )
    claims = next(block for block in brief_document(audit).chapters[1].blocks if isinstance(block, Claims))
    for first in (brief[0], report[0]):
        assert all("".join(claim.figures.split()) in first for claim in claims.items) and "Figure1" in first
    assert len(brief) <= 4 and "Howtoreproducethis" in "".join(brief)
    assert "thewholefile" in "".join(figures) and "South" in "".join(figures)

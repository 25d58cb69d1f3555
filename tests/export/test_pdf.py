import datetime
import io
import tempfile
from dataclasses import replace

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfReader

from fairdash.charts.files import chart_file
from fairdash.charts.fonts import font_warning, read_font
from fairdash.charts.spec import Axis, Dots, Series
from fairdash.errors import InputError
from fairdash.export.documents.document import Chapter, Document
from fairdash.export.documents.pdf import pdf_bytes
from fairdash.views.blocks import Aside, Bullets, Column, Grid, Heading, Notice, Paragraph

DAY = datetime.date(2024, 3, 1)


def dots(name):
    return Dots(
        title="Rates", caption="Further right is more.", categories=[name], series=[Series("", [1])], x=Axis("x")
    )


def document_of(*blocks):
    return Document("Audit", [Chapter("Findings", blocks)])


def pages(data):
    return [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]


def squeezed(text):
    return "".join(text.split())


def structure(node):
    node = node.get_object()
    if isinstance(node, list):
        for child in node:
            yield from structure(child)
    elif isinstance(node, dict):
        yield node
        if "/K" in node:
            yield from structure(node["/K"])


@pytest.fixture(scope="module")
def font_with_one_kanji():
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    names, glyph = [".notdef", "east"], pen.glyph()
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("東"): "east"})
    builder.setupGlyf(dict.fromkeys(names, glyph))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Eastern", "styleName": "Regular", "psName": "Eastern"})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    data = io.BytesIO()
    builder.save(data)
    return read_font(data.getvalue())


def test_the_pdf_is_archival_and_tagged_with_alternative_text():
    grid = Grid("Sizes", [Column("Group")], [["A"]])
    root = PdfReader(io.BytesIO(pdf_bytes(document_of(Heading("Deep", 2), dots("A"), grid)))).root_object
    metadata = root["/Metadata"].get_data().decode()
    assert "<pdfaid:part>2<" in metadata and "<pdfaid:conformance>A<" in metadata and "<pdfuaid:part>1<" in metadata
    tags = list(structure(root["/StructTreeRoot"]))
    assert [tag["/Alt"] for tag in tags if tag.get("/S") == "/Figure"] == ["Rates. Further right is more."]
    assert {"/H1", "/H2", "/TH", "/TOC"} <= {tag.get("/S") for tag in tags}


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_paper_size(paper, size):
    box = PdfReader(io.BytesIO(pdf_bytes(replace(document_of(), paper=paper)))).pages[0].mediabox
    assert (round(box.width), round(box.height)) == size


@pytest.mark.parametrize("name", ["=1+1", "#panic()", "$5-$9 <b>", '*a* _b_ @c // "d" \\', "źdźbło" * 8])
def test_a_name_is_printed_literally_wherever_it_appears(name):
    blocks = [Heading(name), Paragraph(name), Notice(name), Aside(name, [Bullets([name])]), dots(name)]
    blocks.append(Grid(name, [Column(name)], [[name]], name))
    document = Document(name, [Chapter(name, blocks, note=name, listing=name)], [("System", name)], name)
    cover, body = map(squeezed, pages(pdf_bytes(document)))
    assert (cover.count(squeezed(name)), body.count(squeezed(name))) == (2, 14)


def test_a_long_table_repeats_its_header_on_numbered_pages():
    grid = Grid("Sizes", [Column("Neighbourhood"), Column("People", "people")], [[f"N{n}", n] for n in range(120)])
    _, *body = pages(pdf_bytes(document_of(grid)))
    assert len(body) > 1
    for number, text in enumerate(body, 2):
        assert "Neighbourhood" in text and f"Page {number} of {len(body) + 1}" in text


def test_a_wide_table_is_split_and_keeps_every_column():
    columns = [Column("Group"), *(Column(f"Measurement{n}", "people") for n in range(20))]
    text = "".join(pages(pdf_bytes(document_of(Grid("Wide", columns, [["Northern", *range(700, 720)]])))))
    assert text.count("Northern") == text.count("(part ") > 1
    assert all(str(value) in text for value in range(700, 720))


def test_a_missing_script_is_warned_of_and_printed_as_codes():
    document = document_of(Paragraph("東\x00\ue000"), dots("東"))
    assert "東" in font_warning(document)
    assert pages(pdf_bytes(document))[1].count("[U+6771]") == 2
    assert font_warning(document_of(Paragraph("Łódź Ελλάδα Київ"))) is None


def test_a_supplied_font_reaches_text_and_charts(font_with_one_kanji):
    document, fonts = document_of(Paragraph("東"), dots("東")), [font_with_one_kanji]
    assert font_warning(document, fonts) is None
    assert pages(pdf_bytes(document, fonts))[1].count("東") == 2
    assert "東" in pages(chart_file(dots("東"), "pdf", fonts=fonts))[0]


def test_a_file_that_is_not_a_whole_font_is_refused(font_with_one_kanji):
    for data in (b"", b"name,score\n1,2\n", font_with_one_kanji.data[:200]):
        with pytest.raises(InputError, match="not a font"):
            read_font(data)


def test_typesetting_is_repeatable_and_leaves_nothing_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert pdf_bytes(document_of(dots("A")), day=DAY) == pdf_bytes(document_of(dots("A")), day=DAY)
    assert not list(tmp_path.iterdir())

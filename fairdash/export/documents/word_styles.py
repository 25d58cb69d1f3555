"""The styles, lists and fields of a Word file, some of which python-docx can only reach as XML."""

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle
from docx.text.paragraph import Paragraph

FACTS = "Title Facts"
CONTENTS = "toc 1"
SMALL_PRINT = "Small Print"
NOTE = "Note"
CAUTION = "Caution"
LISTING = "Listing"
CELL = "Table Text"
TABLE = "Audit Table"
QUIET = "Quiet"
DETAIL = "Table Detail"
LABEL = "Finding Label"
NO_LIST = 0

_FONT = "Times New Roman"
_ACCENT, _GREY, _INK = "0B4A8A", "4B4B4B", "000000"
# Size, space before and space after in points, and colour.
_PARAGRAPHS = {
    "Normal": (10.5, 0, 6, _INK),
    "Title": (20, 0, 4, _ACCENT),
    "Heading 1": (14, 10, 4, _ACCENT),
    "Heading 2": (12, 10, 4, _ACCENT),
    "Heading 3": (10.5, 8, 3, _ACCENT),
    "Heading 4": (10.5, 8, 3, _INK),
    "TOC Heading": (14, 10, 6, _ACCENT),
    "Caption": (10, 8, 3, _INK),
    "List Bullet": (10.5, 0, 4, _INK),
    "List Number": (10.5, 0, 5, _INK),
    FACTS: (9.5, 0, 4, _INK),
    CONTENTS: (10.5, 0, 3, _INK),
    SMALL_PRINT: (9, 3, 6, _GREY),
    NOTE: (10, 4, 6, _INK),
    CAUTION: (10, 4, 6, _INK),
    LISTING: (8, 0, 0, _INK),
    CELL: (9, 0, 0, _INK),
}


def element(name: str, *children: BaseOxmlElement, **attributes: object) -> BaseOxmlElement:
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    made.extend(children)
    return made


def define(file: Document, *, numbered_headings: bool) -> None:
    """Give python-docx's blank file the look of the PDF."""
    for name, (size, before, after, colour) in _PARAGRAPHS.items():
        style = _blank_style(file, name)
        style.font.name = "Courier New" if name == LISTING else _FONT
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    file.styles["Normal"].element.rPr.append(element("lang", val="en-GB"))
    file.styles["Title"].font.bold = file.styles["Caption"].paragraph_format.keep_with_next = True
    file.styles[CONTENTS].paragraph_format.tab_stops.add_tab_stop(Mm(8))
    for name, colour, shade in ((NOTE, _ACCENT, "EEF2F7"), (CAUTION, "A85A00", "F9F3ED")):
        _make_call_out(file.styles[name], colour, shade)
    for name, colour in ((QUIET, _GREY), (DETAIL, _GREY), (LABEL, _ACCENT)):
        file.styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(colour)
    file.styles[DETAIL].font.size, file.styles[LABEL].font.bold = Pt(8), True
    _define_table(file)
    if numbered_headings:
        _number_headings(file)
    # Without this, Word opens the file in “Compatibility Mode”.
    for setting in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")


def _blank_style(file: Document, name: str) -> ParagraphStyle:
    """The style of that name, rid of the template's theme fonts and rules, which would override ours."""
    if name not in file.styles:
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    style: ParagraphStyle = file.styles[name]
    for setting in style.element.xpath("w:rPr/w:rFonts | w:rPr/w:spacing | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        setting.getparent().remove(setting)
    return style


def _make_call_out(style: ParagraphStyle, colour: str, shade: str) -> None:
    style.paragraph_format.left_indent, style.paragraph_format.keep_together = Mm(3), True
    # Word insists on the schema's order, in which borders and shading come just before spacing.
    spacing = style.element.pPr.spacing
    spacing.addprevious(element("pBdr", element("left", val="single", sz=18, space=6, color=colour)))
    spacing.addprevious(element("shd", val="clear", color="auto", fill=shade))


def _define_table(file: Document) -> None:
    def rule(side: str, eighths: int, colour: str) -> BaseOxmlElement:
        return element(side, val="single", sz=eighths, space=0, color=colour)

    rules = element("tblBorders", rule("top", 6, _GREY), rule("bottom", 2, "C8C8C8"), rule("insideH", 2, "C8C8C8"))
    padding = {"top": 45, "left": 70, "bottom": 45, "right": 70}
    margins = element("tblCellMar", *(element(side, w=width, type="dxa") for side, width in padding.items()))
    header_cell = element("tcPr", element("tcBorders", rule("bottom", 6, _GREY)), element("vAlign", val="bottom"))
    header = element("tblStylePr", element("rPr", element("b")), header_cell, type="firstRow")
    file.styles.add_style(TABLE, WD_STYLE_TYPE.TABLE).element.extend([element("tblPr", rules, margins), header])


def _number_headings(file: Document) -> None:
    numbering = file.part.numbering_part.element
    scheme = max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId"))) + 1
    levels = [
        element(
            "lvl",
            element("start", val=1),
            element("numFmt", val="decimal"),
            element("pStyle", val=f"Heading{level + 1}"),
            element("suff", val="space"),
            element("lvlText", val=pattern),
            ilvl=level,
        )
        for level, pattern in enumerate(["%1", "%1.%2"])
    ]
    numbering.num_lst[0].addprevious(element("abstractNum", *levels, abstractNumId=scheme))
    number = numbering.add_num(scheme).numId
    for level in range(len(levels)):
        place = file.styles[f"Heading {level + 1}"].element.pPr.get_or_add_numPr()
        place.get_or_add_ilvl().val, place.get_or_add_numId().val = level, number


def restarted_numbering(file: Document, first_number: int) -> int:
    """A new numbered list, so that it does not carry on from the last."""
    numbering = file.part.numbering_part.element
    shared = numbering.num_having_numId(file.styles["List Number"].element.pPr.numPr.numId.val)
    own = numbering.add_num(shared.abstractNumId.val)
    own.add_lvlOverride(ilvl=0).add_startOverride(first_number)
    return int(own.numId)


def set_list(paragraph: Paragraph, numbering: int) -> None:
    paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering


def begin_field(paragraph: Paragraph, instruction: str) -> None:
    """What is written from here to `end_field` is shown until Word works the field out again."""
    code = element("instrText")
    code.text = instruction
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run()._r.append(part)


def end_field(paragraph: Paragraph) -> None:
    paragraph.add_run()._r.append(element("fldChar", fldCharType="end"))


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    begin_field(paragraph, instruction)
    paragraph.add_run(shown)
    end_field(paragraph)

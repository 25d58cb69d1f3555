"""What a sheet shows a person differently from what it gives a program: hidden rows, errors and formulas."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from html import unescape

from fairdash.data.capacity import MEGABYTE
from fairdash.formatting import join_words, plural

_SHEET = re.compile(r"<(?:\w+:)?sheet [^>]*>")
_RELATIONSHIP = re.compile(r"<Relationship [^>]*>")
_ATTRIBUTE = re.compile(r'(?:\w+:)?(\w+)="([^"]*)"')
_HIDDEN_ROW = re.compile(rb'<row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"')
_ERROR = re.compile(rb't="e"[^>]*>(?:<f[^>]*/>|<f[^<]*</f>)?<v>([^<]{1,20})</v>')
_NOT_COMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*>(?:<f[^>]*/>|<f[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def unseen_in_sheet(content: bytes, sheet: str, lines: set[int]) -> list[str]:
    """Warnings for a sheet of an .xlsx workbook, whose rows of data are on these lines."""
    hidden, errors, not_computed = list[int](), Counter[bytes](), 0
    for rows in _rows_of_xml(content, sheet):
        if b"hidden=" in rows:
            hidden += [line for line in map(int, _HIDDEN_ROW.findall(rows)) if line in lines]
        errors.update(_ERROR.findall(rows))
        not_computed += len(_NOT_COMPUTED.findall(rows)) if b"<f" in rows else 0
    warnings = []
    if hidden:
        warnings.append(
            f"The sheet has {plural(len(hidden), 'hidden row')}, the first being row {hidden[0]}. Hidden rows are "
            "audited like any other. To leave them out, delete them or use a filter here."
        )
    if errors:
        listed = join_words(f"{text.decode(errors='replace')} ({count:,})" for text, count in errors.most_common())
        warnings.append(f"The sheet has {plural(errors.total(), 'cell')} with an error, read as empty: {listed}.")
    if not_computed:
        warnings.append(
            f"The sheet has {plural(not_computed, 'formula')} with no computed value, read as empty. Open the "
            "workbook in a spreadsheet program, and save it again."
        )
    return warnings


def _rows_of_xml(content: bytes, sheet: str) -> Iterator[bytes]:
    """The sheet's XML, in pieces that end where a row does. Nothing for another kind of workbook."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (path := _path_of(archive, sheet)) not in archive.namelist():
            return
        with archive.open(path) as member:
            rest = b""
            while chunk := member.read(MEGABYTE):
                rows, _, rest = (rest[-MEGABYTE:] + chunk).rpartition(b"</row>")
                yield rows


def _path_of(archive: zipfile.ZipFile, sheet: str) -> str:
    def elements(path: str, tag: re.Pattern[str]) -> list[dict[str, str]]:
        text = archive.read(path).decode(errors="replace") if path in archive.namelist() else ""
        return [{key: unescape(value) for key, value in _ATTRIBUTE.findall(found)} for found in tag.findall(text)]

    ids = [element.get("id") for element in elements("xl/workbook.xml", _SHEET) if element.get("name") == sheet]
    links = elements("xl/_rels/workbook.xml.rels", _RELATIONSHIP)
    target = next((link.get("Target", "") for link in links if link.get("Id") in ids), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"

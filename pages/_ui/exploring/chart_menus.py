"""What can be done with a chart: download it, or make it an exhibit. A menu is drawn only while it is open."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from fairdash.audit import Audit
from fairdash.charts.fonts import Font, font_warning
from fairdash.charts.spec import Chart, FileFormat
from fairdash.charts.style import SIZES_MM
from fairdash.errors import InputError
from fairdash.export.names import file_stem
from fairdash.plan.report import Exhibit
from fairdash.scope import Scope
from fairdash.views.blocks import cautioned
from fairdash.views.exhibits import exhibit_of, with_look
from pages._ui.download import download, named_for
from pages._ui.exploring.slice_bar import chosen_groups
from pages._ui.shell.session import pressed, visit, workspace
from pages._ui.text import literal

_FORMATS: dict[FileFormat, str] = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}


def look_fields(exhibit: Exhibit, own_title: str, key: str) -> Exhibit:
    title = st.text_input("Title", exhibit.title or own_title, key=f"{key} title").strip()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.segmented_control(
            "Size", list(SIZES_MM), default=exhibit.size, required=True, format_func=str.title, key=f"{key} size"
        )
        greyscale = st.checkbox("Greyscale", exhibit.greyscale, key=f"{key} greyscale")
    return exhibit.model_copy(update={"title": title * (title != own_title), "size": size, "greyscale": greyscale})


def download_menu(chart: Chart, key: str, cautions: Sequence[str], scope: Scope, fonts: list[Font]) -> None:
    menu = st.popover("Download", type="tertiary", key=f"{key} download", on_change="rerun")
    if not menu.open:
        return
    with menu:
        look = Exhibit(section="", chart=chart.title, size=chart.size, greyscale=chart.greyscale)
        chart = with_look(chart, look_fields(look, chart.title, f"{key} {chart.title}"))
        with st.container(horizontal=True, width=380):
            for file_format, mime in _FORMATS.items():
                make = partial(_chart_file, cautioned(chart, cautions), file_format, fonts)
                name = named_for(scope, f"{file_stem(chart.title)}.{file_format}")
                download(file_format.upper(), make, name, mime, key=f"{key}-{file_format}")
        if warning := font_warning(chart, fonts):
            st.warning(literal(f"{warning} Fonts are added on the Report page."))


def _chart_file(chart: Chart, file_format: FileFormat, fonts: list[Font]) -> bytes:
    # Matplotlib takes a second to import, which no page should pay until someone downloads.
    from fairdash.charts.files import chart_file

    return chart_file(chart, file_format, fonts=fonts)


def exhibit_menu(audit: Audit, chart: Chart, key: str) -> None:
    menu = st.popover("Add to report", type="tertiary", key=f"{key} exhibit", on_change="rerun")
    if not menu.open:
        return
    space, key = workspace(), f"{key} {chart.title} exhibit"
    with menu:
        try:
            exhibit = exhibit_of(audit, chart, visit().page, chart.attribute or space.kept.get("attribute"))
        except InputError as error:
            st.info(literal(error), width=380)
            return
        groups = {name: tuple(some) for name, some in chosen_groups().items() if name == chart.attribute}
        exhibit = look_fields(exhibit, chart.title, key)
        exhibit = exhibit.model_copy(update={"groups": groups, "note": st.text_area("Note", key=key, width=380)})
        exhibits = audit.plan.report.exhibits
        if pressed("Add as an exhibit", key=f"{key} add", type="primary") and exhibit not in exhibits:
            exhibits = keep_exhibits(audit, [*exhibits, exhibit])
        if exhibit in exhibits:
            st.success(f"This is Exhibit {exhibits.index(exhibit) + 1}. Order and edit exhibits on Report.")


def keep_exhibits(audit: Audit, exhibits: Sequence[Exhibit]) -> tuple[Exhibit, ...]:
    return workspace().change_report(audit, exhibits=tuple(exhibits)).plan.report.exhibits

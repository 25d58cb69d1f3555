import streamlit as st

from fairdash.data.samples import SAMPLES
from pages._ui.blocks import load_charts_early
from pages._ui.columns import show_columns
from pages._ui.preparing.panels import show_preparation
from pages._ui.preparing.preview import show_preview
from pages._ui.shell.case_controls import holding_words
from pages._ui.shell.notices import show_notice
from pages._ui.shell.session import go_to, pressed, uploader, workspace
from pages._ui.text import literal

space = workspace()

st.title("fairdash")
if not space.upload:
    st.markdown(
        "See how an algorithm's scores or decisions fall across race, sex, age or any other protected attribute.  \n"
        "Upload a table, confirm what its columns mean, and leave with charts and a report for the case file."
    )

left, right = st.columns([3, 2])
with left:
    uploader(
        "Your data: CSV, Excel, Parquet, Stata, SPSS or SAS, with one row per person or per count",
        "data",
        space.open_file,
    )
with right:
    uploader("To resume, add the case or the plan that you saved", "plan", space.open_file, type=["fairdash", "toml"])
st.caption(holding_words())

show_notice()
if space.table is not None and not space.file_error:
    # Links, since a button would have this page drawn again before it could be left.
    with st.container(horizontal=True, vertical_alignment="center", key="onward"):
        st.page_link("pages/attributes.py", label="Next: confirm the columns")
        if space.context:
            st.page_link("pages/compare.py", label="Skip to the findings")
    space.begin_ahead()
if space.file_error:
    st.error(literal(space.file_error))
    if space.table is not None:
        st.info(literal(f"Your set-up is kept, and the pages still show {space.table.name} as it was last read."))
if space.upload:
    show_preview()
    show_preparation()
    show_columns()

st.subheader("Or try a sample")
has_own_file = bool(space.upload and not space.is_sample)
st.caption("A sample replaces your file, until you undo." if has_own_file else "The samples are synthetic.")
places = [place for _ in range(0, len(SAMPLES), 3) for place in st.columns(3)]
for place, sample in zip(places, SAMPLES.values(), strict=False):
    with place.container(border=not space.upload, height="stretch"):
        if pressed(f"Open the {sample.title.lower()} sample", help=sample.description if space.upload else None):
            space.open_sample(sample.key)
            go_to("compare")
        if not space.upload:
            st.markdown(sample.description)
st.page_link("pages/report.py", label="Reopen or verify a saved result on Report", icon=":material/folder_open:")
if not space.upload:
    load_charts_early()

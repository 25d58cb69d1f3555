"""The Report page: make the case file, reopen and verify a saved result, or set two audits side by side."""

import streamlit as st

from pages._ui.evidence import open_page
from pages._ui.exhibits import show_exhibits
from pages._ui.report.export import show_downloads
from pages._ui.report.form import show_report_form
from pages._ui.report.privacy import show_cost_of_withholding
from pages._ui.report.saved import show_case_verification, show_reopening, show_two_audits
from pages._ui.shell.case_controls import show_case_file
from pages._ui.shell.notices import ask_about_earlier_report
from pages._ui.shell.session import workspace

INTRODUCTION = "Evidence that the other side can reproduce."

space = workspace()
if space.saved is None and space.job_for(whole_file=True) is None:
    st.title("Report")
    st.caption(INTRODUCTION)
    if space.table is None:
        st.info("There is nothing to audit yet. Upload a file or open a sample first, or reopen a saved result below.")
        st.page_link("pages/data.py", label="Go to Data", icon=":material/arrow_forward:")
    else:
        st.info("The set-up is not complete. Finish it first, or reopen a saved result below.")
        st.page_link("pages/attributes.py", label="Go to Attributes", icon=":material/arrow_forward:")
    show_reopening()
    show_case_file()
else:
    audit = open_page("Report", INTRODUCTION, whole_file=True)
    with st.container():
        ask_about_earlier_report()
    opening_tab = "Reopen and verify" if space.saved else None
    export, exhibits, reopening, two_audits = st.tabs(
        ["Make the report", "Exhibits", "Reopen and verify", "Two audits"],
        default=opening_tab,
        key="report tab",
        on_change="rerun",
    )
    form, files = export.columns([3, 2], gap="large")
    with form:
        audit = show_report_form(audit)
        show_cost_of_withholding(audit)
    if exhibits.open:
        with exhibits:
            show_exhibits(audit)
    with reopening:
        show_case_verification()
        show_reopening()
    with two_audits:
        show_two_audits(audit)
    with files.container(border=True):
        show_downloads(audit)
    with files.container(border=True):
        show_case_file()

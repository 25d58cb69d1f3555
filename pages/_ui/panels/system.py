"""The three ways of reaching the audited system: its model file, a probe, or a stand-in."""

import streamlit as st

from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.risk import examined, probe_for
from fairdash.metrics.recorded import recorded_only
from fairdash.models.base import System
from fairdash.models.loading import system_from_bytes, system_from_probe
from fairdash.views.individuals.risk import DR
from pages._ui.download import download
from pages._ui.shell.session import uploader, workspace
from pages._ui.text import literal

_MOST_ROWS_PREPARED_UNASKED = 100_000


def show_system_controls(*, in_use: bool) -> None:
    """Folded away once there are figures to read. A probe or model is always of the whole audit, whatever is open."""
    space = workspace()
    context = space.context
    assert context is not None
    source = context.plan.model
    if space.system is None and (named := source.file or source.probe):
        st.info(literal(f"The plan names “{named}”, which has not been uploaded. Add it below."))
    title = "Reach the audited system"
    if space.system and (job := space.job_for(whole_file=True)) and DR in job.audit().skipped:
        title = f"The {space.system.description} cannot be used with this set-up"
    elif space.system:
        title = f"Using the {space.system.description}"
    elif source.stand_in:
        title = "Using a stand-in. Switch it off, or reach the audited system"
    with st.expander(literal(title), expanded=not in_use):
        probe, model, stand_in = st.columns([4, 3, 3], gap="medium")
        with probe:
            _probe(context)
        with model:
            st.markdown("**Or upload its model**")
            st.caption("An XGBoost or ONNX file. It is first checked against the scores in your data.")
            uploader("Model file (.json, .ubj or .onnx)", "model", _receive_model)
        with stand_in:
            _stand_in(context)
        if space.system:
            st.button(
                "Stop using this file" if space.system.sha256 else "Stop using this model",
                on_click=space.set_system,
                args=(None,),
            )


def _receive_model(content: bytes, name: str) -> None:
    _adopt(system_from_bytes(content, name), file=name)


def _receive_probe(content: bytes, name: str) -> None:
    _adopt(system_from_probe(content, name), probe=name)


def _adopt(system: System, **source: str) -> None:
    """Only a file that reproduces the data takes the place of the one in use."""
    space = workspace()
    if space.context is not None:
        try:
            examined(Context(recorded_only(space.context).data, system))
        except InputError as error:
            system.close()
            kept = f" The {space.system.description} is kept." if space.system else ""
            raise InputError(f"{error}{kept}") from None
    space.set_system(system, **source)


def _probe(shown: Context) -> None:
    # It comes back to the whole audit, whatever slice is open.
    context = recorded_only(workspace().context or shown)
    st.markdown("**Send the audited party a probe**")
    if len(context.data) <= _MOST_ROWS_PREPARED_UNASKED or st.toggle("Prepare a probe (this takes some seconds)"):
        try:
            probe = probe_for(context)
        except InputError as error:
            st.caption(literal(error))
            return
        st.caption(literal(f"{probe.summary} Save the case: you will need it when the probe comes back."))
        download("Download the probe", lambda: csv_bytes(probe.frame()), "probe.csv", "text/csv")
    uploader("Scored probe, as it came back", "probe", _receive_probe)


def _stand_in(context: Context) -> None:
    space, chosen = workspace(), context.plan.model.stand_in
    st.markdown("**With neither, try a stand-in**")
    st.caption("fairdash fits a model of its own to the decisions. That gives a hint, and never a finding.")
    key = f"stand-in {space.generation} {chosen}"
    if st.toggle("Fit a stand-in", chosen, key=key, disabled=space.system is not None) != chosen:
        space.set_system(None, stand_in=not chosen)
        st.rerun()

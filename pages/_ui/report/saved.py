"""Saved results on the Report page: reopening one, verifying it, and setting it beside another audit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from fairdash.audit import Audit
from fairdash.data.preparing import files_named
from fairdash.engine.batch import Watcher
from fairdash.engine.workspace import Upload
from fairdash.errors import InputError
from fairdash.export.columns import OF_A_TABLE
from fairdash.export.csv import csv_bytes, grid_frame
from fairdash.export.verification.verify import Verification, verify, verify_upload
from fairdash.plan.model import upload_name
from fairdash.saved_words import NOT_CHECKED
from fairdash.views.blocks import Aside, Block, Bullets, Column, Grid, Heading, Paragraph
from fairdash.views.overview.changes import audit_label, change_blocks, every_change
from pages._ui.blocks import show
from pages._ui.download import download
from pages._ui.shell.session import pressed, uploader, workspace
from pages._ui.text import literal

_FIRST, _INCLUDE, _CHECK = "report first audit", "report includes first audit", "report check"
_SWAPPED, _CASE_CHECK = "report swaps the audits", "report check of the case"
_MOST_SAVED_SENTENCES = 100


@dataclass
class _Check:
    """The files offered for one saved result, and what was found with them."""

    opened: Audit
    """As it was in its file, whatever report settings have been chosen since."""
    data: Upload | None = None
    system: Upload | None = None
    further: dict[str, bytes] = field(default_factory=dict)
    found: Verification | None = None

    def take(self, content: bytes, name: str, *, as_system: bool = False) -> None:
        setattr(self, "system" if as_system else "data", Upload(content, name))
        self.found = None

    def take_further(self, named: str, content: bytes, name: str) -> None:
        self.further[named], self.found = content, None


def show_reopening() -> None:
    space = workspace()
    st.subheader("Reopen a saved result", anchor=False)
    st.caption("It opens without the data, on every page, for reading and exporting. Your own audit is kept meanwhile.")
    uploader("Saved result (JSON)", "saved result", _reopen, type=["json"])
    if space.saved is None:
        space.kept.pop(_CHECK, None)
        return
    st.markdown(literal(f"Open: {audit_label(space.saved)}."))
    st.button("Close this result", on_click=space.close_result)
    _show_saved_words(space.saved)
    _show_verification(space.saved)


def _show_saved_words(saved: Audit) -> None:
    if saved.saved_words is None or not saved.saved_words.are_set_aside:
        return
    blocks: list[Block] = [
        Paragraph("Another version saved these sentences. Verify does not check them, and no report prints them.")
    ]
    for kind, sentences in saved.saved_words.sentences.items():
        blocks += [Heading(f"{kind}, {NOT_CHECKED}", 2), Bullets(sentences[:_MOST_SAVED_SENTENCES])]
    show([Aside(f"Its own sentences, {NOT_CHECKED}", blocks)], "saved words")


def _reopen(content: bytes, name: str) -> None:
    # Even if this one is refused, the verdict on the one before must not be read as its verdict.
    workspace().kept.pop(_CHECK, None)
    workspace().open_result(content)


def _show_verification(saved: Audit) -> None:
    space = workspace()
    check = space.kept.get(_CHECK)
    if check is None or check.opened.results is not saved.results:
        check = space.kept[_CHECK] = _Check(saved, space.upload, further=dict(space.files))
    st.subheader("Verify it", anchor=False)
    st.caption("Every figure is made afresh from the data file, and compared.")
    uploader(literal(f"The data file (the result names “{saved.input.name}”)"), "verified data", check.take)
    if saved.input.system:
        label = literal(f"The model or scored probe (the result used {saved.input.system})")
        uploader(label, "verified system", lambda content, name: check.take(content, name, as_system=True))
    survey = [saved.plan.survey.file] if saved.plan.survey else []
    further = list(dict.fromkeys(map(upload_name, [*files_named(saved.plan), *survey])))
    for name in further:
        uploader(literal(f"The further file “{name}”"), f"verified {name}", partial(check.take_further, name))
    if check.data:
        names = [file.name for file in (check.data, check.system) if file] + [n for n in further if n in check.further]
        st.markdown(literal("To be checked against: " + ", ".join(names)))
    if pressed("Verify", type="primary", disabled=check.data is None) and check.data:
        check.found = None
        system = check.system or space.system
        check.found = _watched(partial(verify_upload, check.opened, check.data, system, files=check.further))
    if check.found:
        _show_verdict(check.found, "verification")


def show_case_verification() -> None:
    """A case file holds all that its result was made from, so there is nothing to upload."""
    space = workspace()
    case = space.case_file
    if space.saved or case is None or (result := case.result) is None:
        return

    def recompute(watcher: Watcher) -> Verification:
        with case.open_context() as context:
            return verify(result, context, watcher)

    st.subheader("The open case", anchor=False)
    st.caption("The figures that were saved in the open case are made afresh from its own files, and compared.")
    _show_saved_words(result)
    if pressed("Verify the case", type="primary"):
        space.kept.pop(_CASE_CHECK, None)
        space.kept[_CASE_CHECK] = (case, _watched(recompute))
    checked, found = space.kept.get(_CASE_CHECK, (None, None))
    if checked is case and found:
        _show_verdict(found, "case verification")


def _watched(recompute: Callable[[Watcher], Verification]) -> Verification | None:
    working, found = st.empty(), None
    row = working.container(horizontal=True, vertical_alignment="center")
    bar = row.progress(0.0, "Reading the file")
    # Any click reruns the page, which stops this run at its next report of progress.
    row.button("Cancel", key="cancel verifying")

    def watch(title: str, share_done: float) -> None:
        bar.progress(min(share_done, 1.0), literal(f"Recomputing: {title}"))

    try:
        found = recompute(watch)
    except InputError as error:
        st.error(literal(f"The result cannot be recomputed from these files. {error}"))
    working.empty()
    return found


def _show_verdict(found: Verification, key: str) -> None:
    verdict, *details = found.summary
    (st.success if found.stands else st.error)(literal(verdict))
    blocks: list[Block] = [Bullets(details)]
    if rows := [[one.figure, one.saved, one.recomputed] for one in found.differences]:
        blocks.append(Grid("What differs", [Column("What"), Column("Saved"), Column("Recomputed")], rows))
    show(blocks, key)


def comparison_for_report() -> tuple[Audit | None, bool]:
    """The other audit, if the auditor wants the comparison printed, and whether it is the later one."""
    kept = workspace().kept
    return kept.get(_FIRST) if kept.get(_INCLUDE) else None, kept.get(_SWAPPED, False)


def show_two_audits(audit: Audit) -> None:
    kept = workspace().kept

    def receive(content: bytes, name: str) -> None:
        kept[_FIRST] = Audit.from_json(content)

    st.subheader("Two audits side by side", anchor=False)
    st.caption("Add the saved result of last year's audit, or of another vendor's, to see how this one differs.")
    uploader("The other audit's saved result (JSON)", "other result", receive, type=["json"])
    if (first := kept.get(_FIRST)) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        kept[_INCLUDE] = st.checkbox("Include this comparison in the report", kept.get(_INCLUDE, False), key=_INCLUDE)
        kept[_SWAPPED] = st.toggle(
            "Swap first and second",
            kept.get(_SWAPPED, False),
            key=_SWAPPED,
            help="For when the audit that you added is the later one.",
        )
        pair = (audit, first) if kept[_SWAPPED] else (first, audit)
        download(
            "Every change",
            lambda: csv_bytes(grid_frame(every_change(*pair))),
            "every-change.csv",
            "text/csv",
            help=f"A row for each figure that both audits hold, with no small cell withheld. {OF_A_TABLE}",
        )
        st.button("Remove the other audit", on_click=kept.pop, args=(_FIRST, None))
    show(change_blocks(*pair), "changes")

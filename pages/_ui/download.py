"""Downloads that always match the screen.

Streamlit's own button fetches a file apart from the page, so it can miss a value that was just typed, and its address
can expire first. This one is an ordinary click: the page is drawn with every value, and the file is made from that.
"""

import base64
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes, stating
from fairdash.export.names import file_stem
from fairdash.scope import Scope
from pages._ui.shell.session import require_accepted_values, visit, workspace
from pages._ui.text import literal

Make = Callable[[], bytes | str]


def download(label: str, make: Make, name: str, mime: str, *, key: str | None = None, **look: Any) -> None:
    """A button that saves what `make` returns. `make` may hold data, as it is dropped once the page is drawn."""
    current, key = visit(), f"download {key or label}"
    look.setdefault("icon", ":material/download:")
    look.setdefault("wrap", True)
    st.button(label, key=key, on_click=current.presses.add, args=(key,), **look)
    if key in current.presses:
        current.downloads_to_make.append(partial(_make, st.container(), key, make, name, mime))


def page_scope() -> Scope:
    """The rows that the page's figures and people are of."""
    space, awaited = workspace(), visit().awaited
    job = space.job_for(whole_file=awaited is None or awaited.whole_file) if not space.saved else None
    audit = job.audit() if job else space.saved
    return audit.scope_of() if audit else Scope()


def named_for(scope: Scope, name: str) -> str:
    """A file's name, with the slice that it is of."""
    stem, _, suffix = name.rpartition(".")
    return f"{stem}-{file_stem('slice ' + scope.slice_name)}.{suffix}" if scope.slice else name


def download_table(
    label: str, make: Callable[[], pd.DataFrame], name: str, *, scope: Scope | None = None, **look: Any
) -> None:
    """A button that saves a table as CSV, saying which rows it is of: by default, the page's."""
    covers = scope or page_scope()
    download(label, lambda: csv_bytes(stating(make(), covers.statement)), named_for(covers, name), "text/csv", **look)


def _make(beneath_button: DeltaGenerator, key: str, make: Make, name: str, mime: str) -> None:
    current = visit()
    with beneath_button, st.spinner("Making the file…"):
        current.presses.discard(key)
        try:
            require_accepted_values()
            content = make()
        except InputError as error:
            st.error(literal(error))
            return
        encoded = base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
        current.files_to_send.append({"id": uuid.uuid4().hex, "name": name, "mime": mime, "content": encoded})


def make_downloads() -> None:
    """Called when the page is complete, since a field further down could still have changed the plan."""
    current = visit()
    while current.downloads_to_make:
        current.downloads_to_make.pop(0)()

"""Parts of a page that run in the browser."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st


def browser_half(module: str) -> Callable[..., Any]:
    """The script that stands beside a module's file, with the style sheet that does if there is one."""
    script, style = (Path(module).with_suffix(suffix) for suffix in (".js", ".css"))
    return st.components.v2.component(
        f"fairdash_{script.stem}",
        js=script.read_text(encoding="utf-8"),
        css=style.read_text(encoding="utf-8") if style.exists() else None,
        isolate_styles=not style.exists(),
    )


def carry_on() -> None:
    """A component may only report a value for which it was given a callback."""

"""The columns in use, each as it was read, beneath any question about them."""

from html import escape

import streamlit as st

from fairdash.data.profiles import Profile, profiles, profiles_under
from pages._ui.questions import ask_about
from pages._ui.shell.session import workspace

_STYLE = """<style>
.columns-read {width: 100%; border-collapse: collapse; font-size: .875rem}
.columns-read :is(th, td) {padding: .4rem .6rem; text-align: left; vertical-align: top; overflow-wrap: break-word;
  max-width: 22rem; border-bottom: 1px solid rgba(128, 128, 128, .25)}
.columns-read small {display: block; font-weight: normal; opacity: .8}
.columns-read .bars {display: flex; align-items: flex-end; gap: 1px; width: 7rem; height: 2rem}
.columns-read .bars span {flex: 1; background: #4477aa}
</style>"""
_HEADINGS = ("Column", "Read as", "Shape", "Values, and what was assumed", "Missing")
_LEAST_HEIGHT = 6
"""In per cent, so that one stray value far from the rest is still seen."""


def show_columns() -> None:
    space = workspace()
    if space.table is None or space.saved or not (in_use := _profiles()):
        return
    advice = "As they are read for the rows audited. If one looks wrong, mend it here or on Attributes."
    st.subheader("The columns in use", anchor=False, help=advice)
    if summary := space.describe():
        ask_about(summary)
    headings = "".join(f'<th scope="col">{heading}</th>' for heading in _HEADINGS)
    rows = "".join(map(_row, in_use))
    st.html(f'{_STYLE}<table class="columns-read"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>')


def _profiles() -> list[Profile]:
    """Worked out once for each set-up, since a large file takes seconds."""
    space = workspace()
    assert space.table is not None
    set_up = (space.generation, repr(space.draft), [id(content) for content in space.files.values()])
    if space.kept.get("profiles", (None, []))[0] != set_up:
        found = profiles(space.context.data) if space.context else profiles_under(space.table, space.draft, space.files)
        space.kept["profiles"] = set_up, found
    return list(space.kept["profiles"][1])


def _row(profile: Profile) -> str:
    tallest = max(profile.bars, default=0) or 1
    heights = [max(100 * size / tallest, _LEAST_HEIGHT) if size else 0 for size in profile.bars]
    bars = "".join(f'<span style="height: {height:.0f}%"></span>' for height in heights)
    assumed = "".join(f"<small><i>{escape(note)}</i></small>" for note in profile.assumed)
    missing = escape(profile.missing)
    if by_group := "".join(f"<small>{escape(shares)}</small>" for shares in profile.missing_by_group):
        is_open = " open" * (len(profile.missing_by_group) == 1)
        missing = f"<details{is_open}><summary>{missing}, by group</summary>{by_group}</details>"
    texts = f"<td>{escape(profile.values)}{assumed}</td><td>{missing}</td>"
    return (
        f'<tr><th scope="row">{escape(profile.name)}<small>{escape(profile.purpose)}</small></th>'
        f'<td>{escape(profile.kind)}</td><td><div class="bars" aria-hidden="true">{bars}</div></td>{texts}</tr>'
    )

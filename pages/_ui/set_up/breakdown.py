"""The fields that say where to look for a gap: segments, stages and outside populations."""

import datetime

import streamlit as st

from fairdash.data.columns.dates import holds_dates
from fairdash.data.columns.numbers import typed_number
from fairdash.data.columns.values import match_key, truth_key
from fairdash.data.reading import read_table
from fairdash.data.roles.populations import population_in
from fairdash.data.suggesting.choices import distinct_values, groups_of
from fairdash.data.table import Table
from fairdash.engine.drafts import role_columns
from fairdash.errors import InputError
from pages._ui.set_up.form import Draft, field_key, filled, keeping, pick_many, pick_one, pick_values
from pages._ui.shell.session import pressed, uploader, workspace
from pages._ui.text import literal

_PERIODS = ["month", "quarter", "year"]
_MOST_STAGES = 12


def pick_date(label: str, current: object, key: str, about: str | None = None) -> str | None:
    chosen = st.date_input(
        label,
        datetime.date.fromisoformat(str(current)) if current else None,
        min_value=datetime.date.min,
        max_value=datetime.date.max,
        format="YYYY-MM-DD",
        key=field_key(key),
        help=about,
    )
    return chosen.isoformat() if chosen else None


def segment_fields(table: Table, draft: Draft) -> Draft:
    current, taken = draft.get("segments", {}), role_columns(draft)
    by = pick_many(
        "Repeat the audit for each",
        [name for name in table.columns if name not in taken],
        current.get("by", []),
        "segments",
        help="Such as the job, product, site or model; or a date, to follow the gap over time. Each column is taken "
        "by itself.",
    )
    if not any(name in table.columns and holds_dates(table, name, or_periods=True) for name in by):
        same_people = len(by) == 1 and st.checkbox(
            "Each is another system on the same people",
            current.get("same_people", False),
            key=field_key("same people"),
            help="No figure then pools them, and the findings say how the gap changes from one to the next.",
        )
        settings = keeping(current, by=by, period=None, change_on=None, same_people=same_people or None)
        return {"segments": settings if by else None}
    left, right = st.columns(2)
    shown = _PERIODS.index(current.get("period", "quarter"))
    period = left.selectbox("Take dates by", _PERIODS, shown, key=field_key("period"))
    with right:
        about = "The first day of something new, such as a model's launch."
        change_on = pick_date("Compare before and after", current.get("change_on"), "change_on", about)
    return {"segments": keeping(current, by=by, period=period, change_on=change_on, same_people=None)}


def stage_fields(table: Table, draft: Draft) -> Draft:
    # A stage that is half filled in cannot enter the plan, so the fields remember each one by its place.
    entered = workspace().kept.setdefault(field_key("stages entered"), list(draft.get("stages", [])))
    count = st.number_input(
        "Number of stages",
        0,
        max(_MOST_STAGES, len(entered)),
        len(entered),
        key=field_key("stages"),
        help="Such as screening, interview and offer. Each is audited among those who passed the ones before.",
    )
    entered[:] = [*entered, *[{}] * count][:count]
    is_counted = bool(count) and st.checkbox(
        "The file holds counts of people, with a row for each group",
        any("counts" in each for each in (*entered, draft.get("decision", {}))),
        key=field_key("stages are counted"),
    )
    for place, current in enumerate(entered):
        name_box, *boxes = st.columns(3)
        label = f"Stage {place + 1}"
        name = name_box.text_input(f"{label}: name", current.get("name", label), key=field_key(label)).strip()
        fields = _counted_stage if is_counted else _recorded_stage
        entered[place] = fields(table, current, label, boxes) | {"name": name or label}
    kept = [stage for stage in entered if stage in draft.get("stages", ()) or _is_complete(table, stage)]
    for stage in entered:
        if "column" in stage and stage not in kept:
            st.warning(literal(f"“{stage['name']}” is left out until you choose the values that pass."))
    return {"stages": kept}


def _is_complete(table: Table, stage: Draft) -> bool:
    if "counts" in stage:
        return len(stage["counts"]) == 2
    if "column" not in stage:
        return False
    is_yes_or_no = {truth_key(match_key(value)) for value in distinct_values(table, stage["column"])} == {"0", "1"}
    return bool(stage.get("positive") or stage.get("blank")) or is_yes_or_no


def _counted_stage(table: Table, current: Draft, label: str, boxes: list[st.delta_generator.DeltaGenerator]) -> Draft:
    counts = {}
    for box, (part, words) in zip(
        boxes, {"total": "how many reached it", "positive": "how many passed"}.items(), strict=True
    ):
        with box:
            chosen = current.get("counts", {}).get(part)
            counts[part] = pick_one(f"{label}: {words}", table.columns, chosen, f"{label} {part}", placeholder="Choose")
    return {"counts": filled(**counts)}


def _recorded_stage(table: Table, current: Draft, label: str, boxes: list[st.delta_generator.DeltaGenerator]) -> Draft:
    with boxes[0]:
        column = pick_one(
            f"{label}: column", table.columns, current.get("column"), f"{label} column", placeholder="Choose"
        )
    if column is None:
        return {}
    current, key = current if current.get("column") == column else {}, f"{label} {column}"
    with boxes[1]:
        positive = pick_values(
            f"{label}: values that pass",
            distinct_values(table, column),
            current.get("positive", []),
            f"{key} passes",
            placeholder="Choose",
            help="In a column of final statuses, choose every status that lies beyond this stage.",
        )
        blank = current.get("blank")
        if column in table.columns and "" in table.levels(column).labels and blank != "positive":
            fails = st.checkbox("An empty cell did not pass", blank == "negative", key=field_key(f"{key} blank"))
            blank = "negative" if fails else None
    return keeping(current, column=column, positive=positive, blank=blank)


def _with_population(draft: Draft, name: str, population: dict[str, float], is_sample: bool) -> Draft:
    attributes = draft.get("attributes", {})
    is_sample_if_any = bool(population) and is_sample
    settings = keeping(attributes.get(name, {}), population=population, population_is_sample=is_sample_if_any or None)
    return filled(**attributes | {name: settings})


def _type_size(label: str, current: float | None, key: str) -> float | None:
    shown = "" if current is None else f"{current:.15g}"
    text = st.text_input(label, shown, key=field_key(key), placeholder="Count or share")
    return current if text.strip() == shown else typed_number(text)


def population_panel(table: Table, name: str) -> None:
    """The figures are applied together, since a population that is half typed in would give false ratios."""
    space = workspace()
    settings, uploaded = space.draft.get("attributes", {}).get(name, {}), field_key(f"population uploaded {name}")

    def receive(content: bytes, file_name: str) -> None:
        space.kept[uploaded] = population_in(read_table(content, file_name))

    st.caption(
        "For a file that holds only those stopped, flagged or hired. Give each group's count or share in a census, "
        "the labour market, peer lenders or a random sample."
    )
    uploader("Upload two columns, the group and its count or share; or type them below", f"population {name}", receive)
    given = space.kept.get(uploaded) or settings.get("population", {})
    offered, key = groups_of(table, name, settings), f"population {name} {given}"
    groups = pick_many(
        "Groups in the population",
        offered,
        list(given) or offered,
        key,
        accept_new_options=True,
        help="Type in any group that the population has and the file lacks.",
    )
    sizes, boxes = {}, st.columns(3)
    for place, group in enumerate(groups):
        with boxes[place % 3]:
            sizes[group] = _type_size(literal(group), given.get(group), f"{key} {group}")
    is_sample = st.checkbox(
        "These are counts from a sample of the population",
        settings.get("population_is_sample", False),
        key=field_key(f"population is a sample {name}"),
    )
    with st.container(horizontal=True):
        compare = pressed("Compare", type="primary")
        remove = "population" in settings and pressed("Remove the population")
    if compare and None in sizes.values():
        st.error("Give each group a count or a share first, such as 60,000 or 60%.")
    elif compare or remove:
        population = {group: size for group, size in sizes.items() if size is not None and compare}
        try:
            space.change_plan(attributes=_with_population(space.draft, name, population, is_sample))
        except InputError as error:
            st.error(literal(f"Not applied. {error}"))
        else:
            space.kept.pop(uploaded, None)
            st.rerun()


def kept_populations(table: Table, draft: Draft) -> Draft:
    """A population that does not fit a new file would block Breakdown, where it is entered. So it can go here."""
    for name, settings in draft.get("attributes", {}).items():
        label = literal(f"Compare {name} with the population given on Breakdown")
        if "population" in settings and not st.checkbox(label, True, key=field_key(f"keep population {name}")):
            draft = draft | {"attributes": _with_population(draft, name, {}, False)}
    return {"attributes": draft.get("attributes")}

"""Questions that belong to HMDA files alone: which loans to compare, and what to do with preapprovals."""

from __future__ import annotations

from collections.abc import Iterator

from fairdash.data.checking.groups_in_doubt import without_values
from fairdash.data.checking.questions import Answer, OpenQuestion, ask, in_a_plan
from fairdash.data.columns.filters import rows_in_filter
from fairdash.data.columns.values import quoted, rows_holding, tally
from fairdash.data.dataset import Dataset
from fairdash.data.rows import count_people
from fairdash.data.suggesting import hmda
from fairdash.formatting import plural

_REFUSED, _APPROVED = "7", "8"


def questions_about_mortgages(data: Dataset) -> Iterator[OpenQuestion]:
    if hmda.is_hmda(data.table):
        yield from _other_products(data)
        yield from _preapprovals(data)


def _other_products(data: Dataset) -> Iterator[OpenQuestion]:
    plan, table = data.plan, data.table
    kept_apart = {*plan.strata, *plan.controls, *plan.filter}
    for product, (name, values) in hmda.other_products(table).items():
        in_file = rows_holding(table, name, values)
        audited = data.people_in(in_file[data.rows])
        if 0 < audited < data.people and name not in kept_apart:
            in_all = count_people(in_file, table.repeats)
            yield from ask(
                plan,
                name,
                f"Should {product} be pooled with home mortgages?",
                f"They are underwritten and priced in another way. “{name}” marks {in_all:,} rows of the file as "
                f"such, with {' or '.join(map(quoted, values))}, and {audited:,} of them are audited.",
                setting=f"To leave them out, write {in_a_plan('exclude', values)} for the column under [filter].",
                answers=[Answer(f"Leave out {product}", without_values(plan, name, values))],
                as_read="Pool them",
                points=["pooled"],
            )


def _preapprovals(data: Dataset) -> list[OpenQuestion]:
    plan, table, role = data.plan, data.table, data.plan.decision
    if role is None or role.column != hmda.ACTION:
        return []
    refused = rows_holding(table, role.column, [_REFUSED]) & data.labels["decision"].other & rows_in_filter(table, plan)
    if not refused.any():
        return []
    denied = data.labels["decision"].binary
    assert denied is not None
    denial_is_positive = bool((denied[rows_holding(table, role.column, ["3"])] != 0).all())
    denials, approvals = ("positive", "negative") if denial_is_positive else ("negative", "positive")
    approved = [_APPROVED] if rows_holding(table, role.column, [_APPROVED]).any() else []
    sides = {denials: [*getattr(role, denials), _REFUSED], approvals: [*getattr(role, approvals), *approved]}
    by_group = "; ".join(
        f"by “{name}”, {tally(table, name, refused)}" for name in plan.protected if name in table.columns
    )
    people = count_people(refused, table.repeats)
    return ask(
        plan,
        role.column,
        "Should refused preapprovals count as denials?",
        f"“{role.column}” is “{_REFUSED}” in {plural(people, 'row')}, now left out: {by_group}. A lender that turns "
        "people away at preapproval shows no gap among those who remain.",
        setting=f"If so, write {' and '.join(in_a_plan(*side) for side in sides.items())} under [decision].",
        answers=[Answer("Count preapprovals", {"decision": sides})],
        as_read="Leave them out",
        points=[_REFUSED],
    )

"""A regression's coefficients, for another statistician to check."""

from __future__ import annotations

from typing import Any

import pandas as pd

from fairdash.audit import Audit
from fairdash.data.summary import Grouping
from fairdash.formatting import WITHHELD
from fairdash.views.blocks import Block, Cell, Column, Grid
from fairdash.views.tables import or_blank

Line = dict[str, Any]


def lines_of(audit: Audit, table: str, attribute: str, form: str | None) -> list[Line]:
    """The rows of one of the regression's tables, with None for what is undefined or withheld."""
    frame = audit.detail(table, attribute)
    if frame is None or frame.empty:
        return []
    lines = (line for line in frame.to_dict("records") if line["form"] == form)
    return [{key: None if pd.isna(value) else value for key, value in line.items()} for line in lines]


def _name(audit: Audit, grouping: Grouping, line: Line) -> str:
    column = audit.words.column(line["control"] or grouping.name)
    if line["kind"] in ("group", "level"):
        return f"{column}: “{line['group'] or line['level']}” against “{line['against']}”"
    return {"constant": "Constant", "missing": f"{column} is missing"}.get(line["kind"], column)


def _figures(line: Line) -> list[Cell]:
    if line["coefficient"] is not None:
        return [f"{line[key]:.6g}".replace("-", "−") for key in ("coefficient", "robust_se", "classical_se")]
    if line["n"] is None:
        return [WITHHELD, "", ""]
    return ["left out: repeats others" if line["is_redundant"] else "not finite: settles the decision", "", ""]


def coefficient_table(audit: Audit, grouping: Grouping, form: str) -> list[Block]:
    tables = ("group_coefficients", "coefficients")
    lines = [line for table in tables for line in lines_of(audit, table, grouping.name, form) if line["kind"]]
    if not lines:
        return []
    plan = audit.plan
    is_logit = any(line["is_logit"] for line in lines)
    model = f"A logit of being {audit.words.positive}, in log odds" if is_logit else "Least squares"
    weighted = f", weighted by {plan.weight}" if plan.weight else ""
    robust = f"clustered by {plan.cluster}" if plan.cluster else "HC1"
    caption = (
        f"{model}{weighted}. A number's coefficient is for each unit of it, and a missing number is set to the mean. "
        f"Robust errors are {robust}. A gap's own interval is the wider of a robust and a pooled one."
    )
    if sum(line["terms"] or 0 for line in lines_of(audit, "control_uses", grouping.name, form)) > len(lines):
        caption += " A control's smallest categories are not listed, nor any of one that has thousands."
    columns = [Column("Term"), *(Column(label, "number") for label in ("Coefficient", "Robust s.e.", "Classical s.e."))]
    rows = [[_name(audit, grouping, line), *_figures(line), or_blank(line["n"])] for line in lines]
    return [Grid("Coefficients", [*columns, Column("People", "people")], rows, caption)]

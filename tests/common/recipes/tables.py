"""Tables as they are published."""

from tests.common.studies import ATTRIBUTE, Step, recipe


@recipe(Step.ROWS)
def column_for_each_group(study):
    """Where there is a decision column, a row for each kind of person, with each group's counts side by side."""
    table = study.table
    if "result" not in table or "count" in study.plan or set(table.get(ATTRIBUTE, ())) != set(study.names):
        return
    kinds = table.drop(columns=["result", ATTRIBUTE]).assign(year=2023 + table.index % 2)
    is_positive = table["result"].isin(study.plan["decision"]["positive"])
    groups = {}
    for name in study.names:
        groups[name] = {"chosen": f"chosen {name}", "passed over": f"passed over {name}"}
        kinds[f"chosen {name}"] = (table[ATTRIBUTE] == name) & is_positive
        kinds[f"passed over {name}"] = (table[ATTRIBUTE] == name) & ~is_positive
    study.table = kinds.groupby(list(kinds)[: -2 * len(groups)], as_index=False, dropna=False).sum()
    study.plan["unpivot"] = {"into": ATTRIBUTE, "groups": groups}
    study.plan["columns"] = study.plan.get("columns", {}) | {"total": {"sum": ["chosen", "passed over"]}}
    study.plan["decision"] = {"counts": {"positive": "chosen", "total": "total"}}

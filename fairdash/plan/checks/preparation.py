"""Contradictions in the steps that make the table."""

from fairdash.errors import InputError
from fairdash.plan.keys import PlanKeys, SectionChecks
from fairdash.plan.preparation import DerivedColumn, Join
from fairdash.plan.roles import LabelRole
from fairdash.plan.tables import CountColumns, RandomSample, Unpivot


def _check_join(join: Join, plan: PlanKeys) -> None:
    if not join.on:
        raise InputError(f"Say on which column “{join.file}” is joined: the one that identifies a row in both.")
    if join.on_in_file and len(join.on_in_file) != len(join.on):
        raise InputError(f"To join “{join.file}”, name the same number of identifying columns in each file.")


def _check_derived_column(derived: DerivedColumn, plan: PlanKeys) -> None:
    if fault := _fault_in_derived_column(derived):
        name = next(name for name, column in plan.columns.items() if column is derived)
        raise InputError(f"The derived column “{name}” {fault}.")


def _fault_in_derived_column(derived: DerivedColumn) -> str | None:
    if not list(derived.sources()):
        return "must say what it is made from: a column, two dates or some rules"
    for operation, terms in derived.arithmetic.items():
        if len(derived.model_dump(exclude_defaults=True)) > 1:
            return f"is a {operation}, so it can be nothing else: make two columns"
        if len(terms) < 2 or (operation == "ratio" and len(terms) > 2):
            return f"is a {operation}, so it needs two columns or numbers{'' if operation == 'ratio' else ', or more'}"
        if operation == "ratio" and terms[1] == 0:
            return "divides by zero"
    if derived.years_between and len(derived.years_between) != 2:
        return "counts years, so it needs two dates: the earlier, then the later"
    is_made_of_texts = bool(derived.rules or derived.separator or derived.names)
    if derived.years_between and (derived.source or is_made_of_texts):
        return "counts the years between two dates, which can be combined only with bands"
    if derived.bands and is_made_of_texts:
        return "has “bands”, so it cannot also have rules, names or a separator: make two columns"
    if list(derived.bands) != sorted(set(derived.bands)):
        return "needs bands that rise, as in [25, 45]"
    if (derived.separator or derived.names) and not derived.source:
        return "needs “from”: the column that holds the answers"
    if derived.several is not None and not derived.separator:
        return "has “several”, so it needs a “separator”"
    if derived.otherwise is not None and (derived.source or not derived.rules):
        return "can have “otherwise” only with rules, and in place of “from”"
    if any(not rule.when for rule in derived.rules):
        return "has a rule with no condition"
    return None


def _check_count_columns(counts: CountColumns, plan: PlanKeys) -> None:
    if counts.rate and any(stage.counts is counts for stage in plan.stages):
        raise InputError("A stage needs the count of those who passed it, and cannot be read from a rate.")
    if isinstance(counts.total, int) and counts.total < 1:
        raise InputError(f"A row cannot stand for {counts.total} people.")
    if counts.total in (counts.positive, counts.rate):
        raise InputError(f"“{counts.total}” cannot be both the count of positive decisions and the count of people.")


def _check_counted_role(role: LabelRole, plan: PlanKeys) -> None:
    if not role.counts:
        return
    if role is not plan.decision:
        raise InputError("Only a decision or a stage can be read from “counts”.")
    if role.positive or role.negative or role.multiclass or role.blank or role.names:
        raise InputError("A decision that is read from “counts” has no values to list or name.")
    if plan.count:
        raise InputError(
            f"The decision's “counts” already say how many people each row stands for, so remove the count "
            f"column “{plan.count}”."
        )
    if plan.outcome:
        raise InputError("A count table does not say which people had which outcome, so it cannot have one.")


def _check_unpivot(unpivot: Unpivot, plan: PlanKeys) -> None:
    if len(unpivot.groups) < 2 or not unpivot.measures:
        raise InputError("Unpivoting needs two groups or more, each with its columns.")
    if not all([*unpivot.made, *unpivot.groups]) or len(set(unpivot.made)) < len(unpivot.made):
        raise InputError("Every group, and every column that unpivoting makes, needs a name of its own.")
    for measure in unpivot.measures:
        if lacking := [group for group, columns in unpivot.groups.items() if measure not in columns]:
            raise InputError(f"To unpivot, say which column holds “{measure}” for the group “{lacking[0]}”.")
    sets = [tuple(sorted(columns.items())) for columns in unpivot.groups.values()]
    if twice := [group for group, own in zip(unpivot.groups, sets, strict=True) if sets.count(own) > 1]:
        raise InputError(f"“{twice[0]}” and “{twice[1]}” are unpivoted from the same columns, so they cannot differ.")


def _check_sample(sample: RandomSample, plan: PlanKeys) -> None:
    if not sample.random:
        raise InputError(f"Say which values of “{sample.column}” mark the random sample.")
    if sample.column in (*plan.protected, *plan.filter):
        raise InputError(f"“{sample.column}” marks the random sample, so it cannot be protected or filtered.")
    if any(settings.population for settings in plan.attributes.values()):
        raise InputError("The random sample stands for the population, so the plan cannot also give one.")
    if plan.weight or plan.estimated_attributes:
        raise InputError("The selected can be set beside a random sample only with recorded groups and no weights.")


CHECKS: SectionChecks = {
    Unpivot: _check_unpivot,
    RandomSample: _check_sample,
    Join: _check_join,
    DerivedColumn: _check_derived_column,
    CountColumns: _check_count_columns,
    LabelRole: _check_counted_role,
}

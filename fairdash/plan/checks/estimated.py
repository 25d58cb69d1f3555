"""Contradictions in the columns from which groups are estimated."""

from fairdash.errors import InputError
from fairdash.plan.estimated import EstimateFrom
from fairdash.plan.keys import PlanKeys, SectionChecks


def check_estimates(plan: PlanKeys) -> None:
    for name, settings in plan.attributes.items():
        columns = list(settings.probabilities.values())
        if columns and settings.estimate:
            raise InputError(f"“{name}” takes its groups from probabilities in the file or from names, not from both.")
        if columns and len(set(columns)) < max(len(columns), 2):
            raise InputError(f"“{name}” needs probabilities for two groups or more, each in a column of its own.")
        if settings.place and not columns:
            raise InputError(f"“place” goes with “probabilities”, and “{name}” has none.")
        if plan.is_estimated(name) and (settings.bands or settings.kind == "numeric"):
            raise InputError(f"“{name}” is estimated, so it has groups and cannot be cut into bands.")


def _check_sources(sources: EstimateFrom, plan: PlanKeys) -> None:
    if sources.zip and sources.tract and sources.place_table:
        raise InputError("Your own table of places serves one column: a ZIP code or a census tract, not both.")
    shown = (*plan.grouping_columns, *plan.features, *plan.controls, plan.identifier)
    for column in filter(None, (sources.surname, sources.first_name)):
        if column in shown:
            raise InputError(f"“{column}” holds names, which no report may show, so it can have no other role.")


CHECKS: SectionChecks = {EstimateFrom: _check_sources}

"""Contradictions in the settings of single measures and of the report."""

from fairdash.errors import InputError
from fairdash.plan.file_review import FileReview
from fairdash.plan.keys import PlanKeys, SectionChecks
from fairdash.plan.local_law_144 import LocalLaw144
from fairdash.plan.methods import Limit, ModelSource, RepairSettings
from fairdash.plan.primary import Primary
from fairdash.plan.subject import Wording


def _check_file_review(review: FileReview, plan: PlanKeys) -> None:
    for column in (*review.tolerances, *review.better):
        if column in plan.protected:
            raise InputError(f"“{column}” is protected, so people cannot be matched on it for the file review.")


def _check_local_law_144(law: LocalLaw144, plan: PlanKeys) -> None:
    for name in (law.sex, law.race):
        plan.require_protected(name, "the Local Law 144 tables")
        if plan.is_estimated(name):
            raise InputError(
                f"The Local Law 144 tables need each person's recorded category, and “{name}” is estimated. "
                "Remove the tables, or use a column in which it was recorded."
            )
    if law.sex == law.race:
        raise InputError("The Local Law 144 tables need two different attributes for sex and race.")
    if law.exclude_under_2_percent and not law.reason.strip():
        raise InputError("Leaving out categories under 2% needs the auditor's reason.")
    if law.test_data and not law.test_data_reason.strip():
        raise InputError(
            "An audit on test data must say why historical data was not used, and how the test data was obtained."
        )


def _check_model(model: ModelSource, plan: PlanKeys) -> None:
    if sum([bool(model.file), bool(model.probe), model.stand_in]) > 1:
        raise InputError("The audit takes one of a model file, a probe and a stand-in, not several.")


def _check_limit(limit: Limit, plan: PlanKeys) -> None:
    if limit.min is None and limit.max is None:
        raise InputError(f"The limit on “{limit.metric}” needs a min, a max or both.")
    if limit.min is not None and limit.max is not None and limit.min > limit.max:
        raise InputError(f"The limit on “{limit.metric}” has a min above its max.")


def _check_repair(repair: RepairSettings, plan: PlanKeys) -> None:
    if repair.attribute:
        plan.require_protected(repair.attribute, "the search for alternatives")


def _check_primary(primary: Primary, plan: PlanKeys) -> None:
    plan.require_protected(primary.attribute, "the primary comparisons")


def _check_wording(wording: Wording, plan: PlanKeys) -> None:
    if wording.positive and wording.positive.casefold() == wording.negative.casefold():
        raise InputError(f"“{wording.positive}” cannot be the word for both decisions.")
    columns_named: dict[str, str] = {}
    for column in dict.fromkeys([*plan.protected, *wording.names]):
        name = wording.names.get(column) or column
        if name in columns_named:
            raise InputError(f"“{columns_named[name]}” and “{column}” cannot both be called “{name}”.")
        columns_named[name] = column


CHECKS: SectionChecks = {
    FileReview: _check_file_review,
    LocalLaw144: _check_local_law_144,
    ModelSource: _check_model,
    Limit: _check_limit,
    RepairSettings: _check_repair,
    Primary: _check_primary,
    Wording: _check_wording,
}

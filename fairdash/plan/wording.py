"""What is being audited, which chooses the words and conventions of pages and reports."""

from __future__ import annotations

from dataclasses import dataclass

from fairdash.formatting import CROSS, join_words
from fairdash.plan.model import Plan
from fairdash.plan.own_words import decision_word, outcome_verbs
from fairdash.plan.roles import LabelRole
from fairdash.plan.subject import Subject


@dataclass(frozen=True)
class Conventions:
    title: str
    favourable: str = "selected"
    adverse: str = "flagged"
    members: str = "people"
    are_opposites: bool = False
    """Whether whoever does not get the one gets the other."""
    employment_rules: bool = False
    """Whether the four-fifths convention and Local Law 144, which both come from employment law, may apply."""


SUBJECTS: dict[Subject, Conventions] = {
    "hiring": Conventions("Hiring", "selected", "rejected", "applicants", are_opposites=True, employment_rules=True),
    "lending": Conventions("Lending", "approved", "denied", "applicants", are_opposites=True),
    "prices": Conventions("Prices or pay"),
    "risk": Conventions("A risk or fraud score"),
    "other": Conventions("Something else", employment_rules=True),
}


@dataclass(frozen=True)
class Words:
    """The words for one audit. Each of the four for a decision completes "is …" or "were …"."""

    positive: str
    negative: str
    favourable: str
    adverse: str
    with_outcome: str
    """Follows "people" or "those": who reoffended, or whose “fraud” is “yes”."""
    without_outcome: str
    four_fifths: bool
    """Whether the four-fifths convention may be cited."""
    people: str
    """What a head count counts, in the plural."""
    members: str
    """What a group is made of, in the plural. Where one person has several rows, that is still people."""
    names: dict[str, str]

    def column(self, name: str) -> str:
        """The plain name of a column, an attribute or an intersection. It says so where groups were estimated."""
        return self.names.get(name) or CROSS.join(self.names.get(part) or part for part in name.split(CROSS))


def words(plan: Plan) -> Words:
    """The words and conventions that suit a plan.

    >>> from fairdash import Plan
    >>> lending = words(Plan(protected=["sex"], positive_is="adverse", wording={"subject": "lending"}))
    >>> lending.positive, lending.favourable, lending.four_fifths
    ('denied', 'approved', False)
    """
    wording, subject = plan.wording, SUBJECTS[plan.wording.subject]
    estimated = {name: _as_estimated(wording.names.get(name) or name) for name in plan.estimated_attributes}
    is_adverse = plan.positive_is == "adverse"
    usual, opposite = (subject.adverse, subject.favourable) if is_adverse else (subject.favourable, subject.adverse)
    positive = wording.positive or decision_word(plan.decision, plan.positive_is) or usual
    has_opposite = subject.are_opposites and positive == usual
    negative = wording.negative or (opposite if has_opposite else f"not {positive}")
    with_outcome, without_outcome = by_outcome(plan, plan.outcome) if plan.outcome else ("", "")
    return Words(
        positive=positive,
        negative=negative,
        favourable=negative if is_adverse else positive,
        adverse=positive if is_adverse else negative,
        with_outcome=with_outcome,
        without_outcome=without_outcome,
        four_fifths=subject.employment_rules,
        people=wording.people or ("rows" if plan.cluster and not (plan.unpivot and plan.count) else "people"),
        members=wording.people or subject.members,
        names=wording.names | estimated,
    )


def what_they_did(plan: Plan, outcome: LabelRole) -> tuple[str, str]:
    """Such as "reoffended" and "did not reoffend". Either is empty where neither the plan nor the file says."""
    did, did_not = outcome_verbs(outcome)
    if outcome == plan.outcome:
        return plan.wording.outcome or did, plan.wording.no_outcome or did_not
    return did, did_not


def by_outcome(plan: Plan, outcome: LabelRole) -> tuple[str, str]:
    """Words for the people with an outcome and for those without it."""
    wording, (did, did_not) = plan.wording, what_they_did(plan, outcome)
    column = wording.names.get(outcome.column) or outcome.column
    values = join_words([f"“{outcome.names.get(value, value)}”" for value in outcome.positive or ("1",)], "or")
    return (
        f"who {did}" if did else f"whose “{column}” is {values}",
        f"who {did_not}" if did_not else f"whose “{column}” is not {values}",
    )


def _as_estimated(name: str) -> str:
    return name if name.casefold().startswith("estimated") else f"estimated {name}"


def at_stage(plan: Plan, name: str) -> Plan:
    """The plan in whose words one stage is told. The word for the decision, such as "hired", is not every stage's."""
    stage = next(stage for stage in plan.stages if stage.name == name)
    wording = plan.wording.model_copy(update={"subject": "other", "positive": "", "negative": ""})
    return plan.model_copy(update={"wording": wording, "decision": stage, "score": None, "outcome": None})

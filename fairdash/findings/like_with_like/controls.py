"""Gaps that remain, or fade, when legitimate factors are held equal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from fairdash.figures import Figures
from fairdash.findings.amount_words import (
    bare,
    ends_of,
    further,
    gap_with_interval,
    has_a_total,
    high_score_is_good,
    in_multiples,
    score_name,
    score_unit,
    signed_gap,
)
from fairdash.findings.evidence import Check, Evidence, Size, Wording, is_usable, sides
from fairdash.findings.finding import Finding, attribute_words, gets_the_decision, name_some
from fairdash.findings.gaps.amounts import comparison, is_a_step, is_amount
from fairdash.findings.gaps.rates import has_decision
from fairdash.findings.judging import ALLOWANCE
from fairdash.formatting import Unit, format_estimate, format_value
from fairdash.metrics.base import Result
from fairdash.metrics.like_with_like.controls import POOR_OVERLAP
from fairdash.metrics.privacy import is_withheld
from fairdash.metrics.sizes import rate_scale
from fairdash.plan.wording import words

_HELD_EQUAL = "with the controls held equal"
# A control that accounts for less of the raw gap than this is not worth a sentence.
_NOTABLE_PART = 0.1


def curved_ends(row: Result) -> tuple[float, float, float] | None:
    value, low, high = (further(row, f"curved{end}") for end in ("", "_low", "_high"))
    return None if value is None or low is None or high is None else (value, low, high)


@dataclass(frozen=True)
class AdjustedGap:
    """The words for one `adjusted_difference` that has a value."""

    figures: Figures
    row: Result

    @property
    def is_decision(self) -> bool:
        return self.row.form == "decision"

    @property
    def unit(self) -> Unit:
        return "points" if self.is_decision else score_unit(self.figures.plan)

    @property
    def odds(self) -> Result | None:
        row = self.row
        found = self.figures.find("adjusted_odds_ratio", None, row.attribute, row.group, row.scope)
        return found if self.is_decision and found and found.value is not None else None

    def harm(self, ends: tuple[float, float, float]) -> Size:
        """Positive where the row's group fares worse."""
        plan, row = self.figures.plan, self.row
        if not self.is_decision:
            raw = self.figures.find("score_difference", None, row.attribute, row.group, row.scope)
            size = in_multiples(ends, further(raw, "large"))
            return size.turned() if high_score_is_good(plan) else size
        own = self.figures.find("positive_rate", None, row.attribute, row.group, row.scope)
        otherwise = 0.5 if own is None or own.value is None else min(max(own.value - ends[0], 0), 1)
        size = Size(*(rate_scale(end, otherwise) for end in ends))
        return size.turned() if plan.positive_is == "favourable" else size

    def _signed(self, ends: tuple[float, float, float]) -> str:
        return signed_gap(ends, self.unit, ("less often", "more often") if self.is_decision else ("lower", "higher"))

    def statement(self, against: str = "") -> str:
        plan, group = self.figures.plan, self.row.group
        who = f"“{group}” {gets_the_decision(plan)}" if self.is_decision else f"the {score_name(plan)} of “{group}” is"
        curved = curved_ends(self.row) if self.row.extra.get("reading_changes") else None
        but = f"; but if numeric controls may curve, {self._signed(curved)}" if curved else ""
        opening = f"Against “{against}”, with" if against else "With"
        return f"{opening} the controls held equal, {who} {self._signed(ends_of(self.row))}{but}."

    def proxy(self) -> str:
        """The control that takes most from the gap, among those that themselves predict the group."""
        row, raw = self.row, further(self.row, "raw")
        table = None if row.scope else self.figures.detail("control_accounts", row.attribute)
        if table is None or table.empty or not raw:
            return ""
        own = table[(table["form"] == row.form) & (table["group"] == row.group)].dropna()
        own = own[own["predicts_group"].astype(bool) & (own["accounts_for"] / raw >= _NOTABLE_PART)]
        if own.empty:
            return ""
        most, said = own.loc[own["accounts_for"].abs().idxmax()], words(self.figures.plan)
        part = (format_value if self.is_decision else bare)(abs(most["accounts_for"]), self.unit)
        return (
            f"“{said.column(most['control'])}” accounts for {part} of "
            f"the raw gap, but it predicts {said.column(str(row.attribute))} and may itself carry the bias."
        )

    def overlap(self) -> str:
        unmatched = further(self.row, "unmatched") or 0
        if unmatched < POOR_OVERLAP:
            return ""
        share = format_value(unmatched, "share")
        return f"The groups barely overlap: {share} of “{self.row.group}” have almost nobody to be compared with."

    def _in_all(self, worse: str) -> str:
        plan, row, total = self.figures.plan, self.row, abs(further(self.row, "total") or 0)
        if worse != row.group or (row.low or 0) * (row.high or 0) <= 0 or plan.weight:
            return ""
        if not self.is_decision:
            return f", or {format_value(total, self.unit)} over the group" if has_a_total(plan) else ""
        return f", or about {round(total):,} {'rows' if plan.cluster else 'people'}" if round(total) > 1 else ""

    def _in_full(self, worse: str) -> str:
        row, raw = self.row, further(self.row, "raw") or 0
        if row.extra.get("reading_changes"):
            return self.statement()
        before = bare(abs(raw), self.unit) + (" the other way" if raw * (row.value or 0) < 0 else "")
        return (
            f"The gap is {gap_with_interval(ends_of(row), self.unit)}{self._in_all(worse)}; "
            f"before the controls it is {before}."
        )

    def wording(self, worse: str, better: str) -> Wording:
        plan, odds = self.figures.plan, self.odds
        if self.is_decision:
            gets, often = gets_the_decision(plan), "less" if plan.positive_is == "favourable" else "more"
            claim = f"{_HELD_EQUAL}, “{worse}” {gets} {often} often than “{better}”"
            subject = f"how often “{worse}” {gets} compared with “{better}”, {_HELD_EQUAL}"
        else:
            claim, subject = comparison(plan, worse, better, _HELD_EQUAL)
        ratio = format_estimate(odds.value, odds.low, odds.high, "ratio") if odds else ""
        said = [self._in_full(worse), ratio and f"The odds ratio for “{self.row.group}” is {ratio}."]
        caution = f"{self.overlap()} {self.proxy()}".strip()
        return Wording(
            claim=claim,
            subject=subject,
            figures=" ".join(filter(None, [*said, caution])),
            aside=self.statement(),
            caution=caution,
            setting=_HELD_EQUAL,
        )


def adjusted_evidence(figures: Figures, row: Result) -> Evidence | Result:
    """From an `adjusted_difference` of any scope. A gap is clear only if it is so whether or not controls may curve."""
    if not is_usable(row):
        return row
    gap, curved = AdjustedGap(figures, row), curved_ends(row)
    size, p, can_be_clear = gap.harm(ends_of(row)), row.p, curved is not None
    if curved and p is not None and (curved_p := further(row, "p_curved")) is not None:
        bent = gap.harm(curved)
        only_when_curved = curved_p < ALLOWANCE and (p >= ALLOWANCE or bent.value * size.value < 0)
        p, can_be_clear = (curved_p, False) if only_when_curved else (max(p, curved_p), True)
        size = Size((bent if only_when_curved else size).value, min(size.low, bent.low), max(size.high, bent.high))
    worse, better, size = sides(row, figures.grouping(str(row.attribute)).reference, size)
    return Evidence(
        row=replace(row, p=p),
        worse=worse,
        better=better,
        size=size,
        wording=partial(gap.wording, worse, better),
        quoted=(gap.odds,) if gap.odds else (),
        can_be_clear=can_be_clear,
        speaks_for_group=not gap.overlap(),
    )


def _gather(form: str, figures: Figures) -> Iterator[Evidence | Result]:
    return (adjusted_evidence(figures, row) for row in figures.select("adjusted_difference", form))


def _not_compared(figures: Figures) -> Iterator[Finding]:
    """A comparison that the auditor asked for and did not get must not pass in silence."""
    plan = figures.plan
    asked = [("adjusted_difference", "decision", "with the controls", "controls")]
    if is_amount(figures):
        asked.append(("adjusted_difference", "score", "with the controls", "controls"))
        asked.append(("stratified_score_difference", "", "within strata", "amounts_in_strata"))
    for metric, form, how, section in asked:
        for attribute in plan.protected:
            rows = [
                row
                for row in figures.select(metric, form or None, attribute)
                if row.value is None and not is_withheld(row) and (row.n or 0) >= max(plan.min_group_size, 1)
            ]
            if rows:
                named, what = (
                    name_some([f"“{row.group}”" for row in rows]),
                    "decisions" if form == "decision" else "amounts",
                )
                yield Finding(
                    kind="warning",
                    metric=metric,
                    attribute=attribute,
                    claim=f"By {attribute_words(plan, attribute)}, the {what} of {named} could not be compared {how}.",
                    figures=rows[0].note or "",
                    section=section,
                    rows=tuple(rows),
                )


CHECKS = (
    Check(
        key="controls",
        section="controls",
        weight=lambda figures: 3 * (has_decision(figures.plan) and bool(figures.plan.controls)),
        gather=partial(_gather, "decision"),
        rank=15,
        adjusts="decisions",
    ),
    Check(
        key="amounts_after_controls",
        section="controls",
        weight=lambda figures: 3 * (is_amount(figures) and bool(figures.plan.controls)),
        gather=partial(_gather, "score"),
        rank=14,
        adjusts="amounts",
    ),
    Check(
        key="scores_after_controls",
        section="controls",
        weight=lambda figures: 0.5 * (is_a_step(figures) and bool(figures.plan.controls)),
        gather=partial(_gather, "score"),
        rank=37,
        adjusts="scores",
        only_if_new=True,
    ),
)
OBSERVATIONS = (_not_compared,)

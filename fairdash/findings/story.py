"""All that there is to say of one group on one matter, as one finding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdash.comparisons import Comparison
from fairdash.comparisons.gaps import THE_REST
from fairdash.figures import Figures
from fairdash.findings.finding import Finding, Kind
from fairdash.findings.judging import Dossier, Judged
from fairdash.findings.phrases import sentence
from fairdash.findings.sentences import by_estimate, claim, clause, held_equal_words, levels, subject, support
from fairdash.formatting import join_sentences
from fairdash.metrics.base import Result
from fairdash.topics import declared

_POSSIBLE = "Taken alone this would count, but it could be luck among all the comparisons made."
_UNSOUND = "The test behind it cannot be fully relied on here."


@dataclass(frozen=True)
class Story:
    figures: Figures
    dossier: Dossier
    head: Judged
    """The surest gap, which the claim states."""

    @property
    def comparison(self) -> Comparison:
        return self.head.comparison

    def of_the_pair(self) -> Iterator[Judged]:
        """Every other comparison of the same two groups, whichever fares worse in it."""
        pair = set(self.head.pair)
        return (judged for judged in self.dossier.judged if judged is not self.head and set(judged.pair) == pair)

    def oriented(self, comparison: Comparison) -> Comparison:
        return comparison.starting_with(self.head.worse)

    def overall(self) -> Comparison | None:
        """The two groups as a whole on the same matter, which may be the head itself."""
        for judged in (self.head, *sorted(self.of_the_pair(), key=lambda judged: judged.rank)):
            if judged.check.is_main and judged.comparison.is_of_everyone and self.head.story in (None, judged.story):
                return self.oriented(judged.comparison)
        return None

    def followed_across(self, column: str) -> Comparison | None:
        """The comparison to take again in each of a column's parts: the head where it can be, or else the overall."""
        row = self.head.row
        in_parts = (one.scope or {} for one in self.figures.select(row.metric, row.form, row.attribute, ...))
        is_its_own_matter = self.head.story is None and not row.scope and any(column in part for part in in_parts)
        return self.comparison if is_its_own_matter or column in self.comparison.scope.part else self.overall()

    def adjustments(self) -> list[Judged]:
        """The head's gap taken again, like for like; or, if the head is not the plain gap, any that shows one too."""
        head = self.head
        if head.row.group is None:  # A slope, which has already held the controls equal.
            return []
        return [
            judged
            for judged in self.of_the_pair()
            if judged.check.adjusts and judged.story == head.story and not judged.row.scope
            if judged.check.adjusts == head.check.key or (head.story and judged.verdict and judged.pair == head.pair)
        ]


@dataclass(frozen=True)
class Remark:
    """A sentence or two that a topic adds to a story, with what they rest on."""

    text: str
    comparisons: tuple[Comparison, ...] = ()
    rows: tuple[Result, ...] = ()
    claim: str = ""
    """A plainer way to state the head, which replaces all that was said of it."""


def tell(story: Story, kind: Kind) -> Finding:
    """The head's claim and support, then every topic's remarks in the order of the report."""
    finding = as_finding(story.figures, story.head, kind)
    if story.head.verdict and (adjusted := _overturned_by(story)):
        finding = replace(
            finding, kind="warning", section=adjusted.check.section, claim=_overturned_claim(story, adjusted)
        )
    by_topic, overall = declared("findings", "REMARKS"), story.overall()
    # Another quantity comes last, or what follows it would seem to be about it.
    digresses = story.head.story is None and overall and overall.quantity.noun != story.comparison.quantity.noun
    for remarks in (*by_topic, _in_context) if digresses else (_in_context, *by_topic):
        for remark in remarks(story):
            finding = with_remark(finding, remark)
    return finding


def as_finding(figures: Figures, judged: Judged, kind: Kind) -> Finding:
    # It is the few who stand out that are named first, even where they fare better.
    comparison = judged.comparison.turned() if judged.worse == THE_REST else judged.comparison
    opening, said = claim(figures, comparison), [support(figures, comparison)]
    if kind == "possible gap":
        opening = claim(figures, comparison, "there are signs that ")
        said.append(_POSSIBLE if judged.evidence.can_be_clear else _UNSOUND)
    elif kind == "too few people to tell":
        said.insert(0, claim(figures, comparison, "on these figures alone, "))
        doubt = f"there is no clear gap in {subject(figures, comparison)}, but a large one cannot be ruled out"
        opening = sentence(by_estimate(figures.plan, comparison.attribute), doubt)
    elif kind == "clear gap" and judged.harm.is_within_one:
        said.append("It is clear, but small.")
    return Finding(
        kind=kind,
        metric=judged.row.metric,
        attribute=comparison.attribute,
        group=judged.worse if comparison.quantity.harm_is_known else None,
        compared_with=judged.pair[1] if comparison.quantity.harm_is_known else None,
        scope=judged.row.scope,
        claim=opening,
        figures=join_sentences(*said),
        section=judged.check.section,
        rows=(judged.row, *comparison.quoted),
        comparisons=(comparison,),
    )


def with_remark(finding: Finding, remark: Remark) -> Finding:
    if not remark.text:
        return finding
    rows = (*finding.rows, *(row for one in remark.comparisons for row in (one.row, *one.quoted)), *remark.rows)
    # One column may be both a stratum and a segment, and then gives the same sentence twice.
    added = "" if remark.text == finding.claim else remark.text
    return replace(
        finding,
        claim=remark.claim or finding.claim,
        figures=remark.text if remark.claim else f"{finding.figures} {added}".strip(),
        rows=tuple({row.key: row for row in rows}.values()),
        comparisons=tuple({one.row.key: one for one in (*finding.comparisons, *remark.comparisons)}.values()),
    )


def fades(raw: Judged, adjusted: Judged) -> bool:
    """Only where what remains is itself small or reversed, and surely less than it was."""
    harm = adjusted.harm if adjusted.pair == raw.pair else adjusted.harm.negated()
    return adjusted.evidence.speaks_for_group and harm.high <= 1 and harm.high < raw.harm.value


def _overturned_by(story: Story) -> Judged | None:
    adjustments = [judged for judged in story.adjustments() if judged.check.adjusts == story.head.check.key]
    if any(judged.is_clear and judged.pair == story.head.pair for judged in adjustments):
        return None
    return next((judged for judged in adjustments if fades(story.head, judged)), None)


def _overturned_claim(story: Story, adjusted: Judged) -> str:
    figures, comparison = story.figures, story.comparison
    in_brackets = f" ({both})" if (both := levels(comparison)) else ""
    verb = "reverses" if adjusted.is_clear else "fades"
    return sentence(
        by_estimate(figures.plan, comparison.attribute),
        f"{clause(figures, comparison)} overall{in_brackets}",
        f"but the gap {verb} {held_equal_words(figures.plan, adjusted.comparison)}",
    )


def _in_context(story: Story) -> Iterator[Remark]:
    """A gap in part of a group, or with something held equal, is set beside the plain one."""
    overall = story.overall()
    if overall and overall.row is not story.head.row and levels(overall):
        is_adjusted = story.comparison.held_equal and not story.comparison.scope.part
        opening = "with nothing held equal" if is_adjusted else "overall"
        yield Remark(sentence(opening, f"{overall.quantity.noun} is {levels(overall)}"), (overall,))

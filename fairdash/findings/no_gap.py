"""What may be said of an attribute that shows no gap. A false all-clear is the worst thing that we can print."""

from __future__ import annotations

from dataclasses import replace

from fairdash.data.summary import Grouping
from fairdash.figures import Figures
from fairdash.findings.finding import Finding, heads
from fairdash.findings.judging import Dossier, Judged
from fairdash.findings.sentences import claim, subject, support
from fairdash.findings.story import Remark, Story, as_finding, tell, with_remark
from fairdash.formatting import join_sentences, join_words, name_some
from fairdash.metrics.withholding import is_withheld
from fairdash.plan.groups import people_in


def summary_without_gap(
    figures: Figures, grouping: Grouping, dossier: Dossier, *, may_reassure: bool
) -> tuple[Finding, Judged | None] | None:
    """The one finding for such an attribute, and the comparison that it quotes."""
    answered = [judged for judged in dossier.judged if not judged.is_of_non_answer]
    main = [judged for judged in answered if judged.check.is_main]
    counted = [judged for judged in main if not judged.is_of_few or judged.is_primary] or main
    doubts = [judged for judged in counted if not judged.harm.is_within_one]
    if doubts := doubts or [judged for judged in answered if judged.shows_a_gap]:
        return _undecided(figures, dossier, doubts)
    if notice := _cannot_be_said(figures, grouping, dossier, has_comparison=bool(counted)):
        return notice, None
    if not counted or not may_reassure or any(judged.is_clear for judged in dossier.judged):
        return None
    widest = min(counted, key=lambda judged: (judged.rank, -judged.harm.high, not judged.is_with_reference))
    if unsettled := [judged for judged in answered if judged.leaves_a_large_gap_open]:
        finding, worst = _undecided(figures, dossier, unsettled)
        settled = f"A large gap is ruled out in {subject(figures, widest.comparison)}."
        return with_remark(finding, Remark(settled, rows=(widest.row,))), worst
    if _assumes_hidden_counts(figures, widest):
        return _undecided(figures, dossier, [widest])
    return _all_clear(figures, grouping, widest, counted), widest


def _assumes_hidden_counts(figures: Figures, judged: Judged) -> bool:
    """A mark such as "*" gives no range, so its bounds are only inferred from the rest of the table."""
    return bool(figures.plan.missing) and any(
        row.number("least") != row.number("most") for row in judged.comparison.quoted
    )


def _undecided(figures: Figures, dossier: Dossier, doubts: list[Judged]) -> tuple[Finding, Judged]:
    worst = min(doubts, key=_most_worrying_first)
    return tell(Story(figures, dossier, worst), "too few people to tell"), worst


def _most_worrying_first(judged: Judged) -> tuple[object, ...]:
    return not judged.is_primary, judged.rank, not judged.is_behind_reference, not judged.is_with_reference, judged.p


def _by(figures: Figures, grouping: Grouping, clause: str) -> str:
    return f"By {figures.words.column(grouping.name)}, {clause}."


def _cannot_be_said(figures: Figures, grouping: Grouping, dossier: Dossier, *, has_comparison: bool) -> Finding | None:
    hides_groups = bool(figures.withheld and figures.withheld.groups.get(grouping.name))
    for check, row in dossier.not_compared:
        if hides_groups or is_withheld(row):
            clause, reason = "some figures are withheld, so a large gap cannot be ruled out", ""
        elif check.is_main and not has_comparison:
            clause, reason = "no two groups can be compared", row.note or ""
        else:
            continue
        return Finding(
            kind="too few people to tell",
            metric=row.metric,
            attribute=grouping.name,
            claim=_by(figures, grouping, clause),
            figures=reason,
            section=check.section,
        )
    return None


def groups_without_a_figure(figures: Figures, grouping: Grouping, dossier: Dossier) -> Finding | None:
    """Groups that are not small and yet could not be compared, while others could. They may fare worst of all."""
    plan, sizes = figures.plan, dict(zip(grouping.groups, grouping.sizes, strict=True))
    unmeasured = {
        str(row.group): (check, row)
        for check, row in dossier.not_compared
        if check.is_main and not row.scope and not is_withheld(row)
        if sizes.get(str(row.group), 0) >= max(plan.min_group_size, 1) and row.group not in grouping.non_answers
    }
    if not unmeasured or not any(judged.check.is_main for judged in dossier.judged):
        return None
    check, row = next(iter(unmeasured.values()))
    who = name_some([people_in(plan, grouping.name, group) for group in unmeasured])
    return Finding(
        kind="too few people to tell",
        metric=row.metric,
        attribute=grouping.name,
        claim=_by(figures, grouping, f"{who} could not be compared, so a large gap cannot be ruled out"),
        figures=row.note or "",
        section=check.section,
        rows=tuple(row for _, row in unmeasured.values()),
    )


def _all_clear(figures: Figures, grouping: Grouping, widest: Judged, counted: list[Judged]) -> Finding:
    compared = {group for judged in counted for group in judged.pair}
    sized = zip(grouping.groups, grouping.sizes, strict=True)
    uncompared = [group for group, size in sized if size and group not in compared]
    left_out = [name_some([f"“{group}”" for group in uncompared])] if uncompared else []
    if grouping.unknown:
        left_out.append(f"{heads(figures.plan, grouping.unknown)} of unknown group")
    lead_in = "where the data leave most room for one, " if len(compared) > 2 else ""
    said = [
        claim(figures, widest.comparison, lead_in),
        support(figures, widest.comparison),
        f"It leaves out {join_words(left_out)}." if left_out else "",
        "Some measures are still to come." if figures.unfinished else "",
    ]
    return replace(
        as_finding(figures, widest, "no large gap"),
        group=None,
        compared_with=None,
        claim=_by(figures, grouping, f"there is no large gap{' among the groups compared' if uncompared else ''}"),
        figures=join_sentences(*said),
    )


def small_groups(figures: Figures, grouping: Grouping, dossier: Dossier, said: list[Finding]) -> Finding | None:
    """The groups that are too small for any other finding to speak for them."""
    main = [judged for judged in dossier.judged if judged.check.is_main and not judged.is_of_non_answer]
    if all(judged.is_of_few for judged in main):
        return None
    settled = {group for judged in main if judged.is_clear or not judged.is_of_few for group in judged.pair}
    settled |= {finding.group for finding in said if finding.group}
    small = {judged.row.group: judged for judged in main if judged.row.group not in (None, *settled)}
    if not small:
        return None
    largest_first = sorted(small.values(), key=lambda judged: -(judged.row.n or 0))
    named = name_some([f"“{judged.row.group}” ({heads(figures.plan, judged.row.n or 0)})" for judged in largest_first])
    are = "is" if len(small) == 1 else "are"
    return Finding(
        kind="too few people to tell",
        metric=largest_first[0].row.metric,
        attribute=grouping.name,
        claim=_by(figures, grouping, f"{named} {are} too small to show a clear gap or to rule one out"),
        section=largest_first[0].check.section,
        rows=tuple(judged.row for judged in largest_first),
    )

"""The data as it was read: its meaning, its groups and everyone left out."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fairdash.audit import Audit
from fairdash.data.dataset import LeftOut
from fairdash.data.summary import Grouping, InputSummary
from fairdash.formatting import people, plural
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Notice, Paragraph
from fairdash.views.section import Section

_MOST_GROUPS_LISTED = 30


def headline(summary: InputSummary) -> Paragraph:
    audited = plural(summary.people, "person is", "people are")
    return Paragraph(
        " ".join((f"{summary.name} has {plural(summary.rows, 'row')}; {audited} audited.", *summary.set_up))
    )


def warnings(summary: InputSummary) -> list[Block]:
    return [Notice(warning, "warning") for warning in summary.warnings]


def left_out(summary: InputSummary, further: Sequence[LeftOut] = ()) -> list[Block]:
    rows: list[list[Cell]] = [
        [entry.reason, entry.people, entry.missing_from] for entry in (*summary.left_out, *further)
    ]
    rows += [[f"Not data: {reason}", lines, "every figure"] for reason, lines in summary.set_aside.items()]
    if not rows:
        return [Paragraph("Every row counts in the overall figures.")]
    columns = [Column("Reason"), Column("People or lines", "people"), Column("Left out of")]
    return [Grid("Rows left out", columns, rows)]


def unmatched(audit: Audit, attributes: Sequence[str] | None = None) -> list[LeftOut]:
    """People whom a like-with-like comparison passes over, as their stratum has nobody of the reference group."""
    alone: Counter[str] = Counter()
    for row in audit.select("stratified_difference"):
        decided = row.number("decided")
        if row.attribute and row.n is not None and decided and (attributes is None or row.attribute in attributes):
            alone[row.attribute] += int(decided) - row.n
    plain = audit.words.column
    return [
        LeftOut(
            f"Nobody in their stratum is “{audit.grouping(name).reference}”",
            count,
            f"the like-with-like figures for {plain(name)}",
        )
        for name, count in alone.items()
        if count
    ]


def left_out_sentences(audit: Audit, attributes: Sequence[str]) -> list[str]:
    return [
        f"{entry.reason}: {people(entry.people)}, left out of {entry.missing_from}."
        for entry in (*audit.input.left_out, *unmatched(audit, attributes))
    ]


def _group_sizes(groupings: Sequence[Grouping], min_group_size: int, withheld: Mapping[str, Sequence[str]]) -> Grid:
    rows: list[list[Cell]] = []
    for grouping in groupings:
        everyone = sum(grouping.sizes) + grouping.unknown
        hidden = withheld.get(grouping.name, ())
        listed = [pair for pair in zip(grouping.groups, grouping.sizes, strict=True) if pair[0] not in hidden]
        shown = [
            (group, size, "reference" if group == grouping.reference else _size_note(size, min_group_size))
            for index, (group, size) in enumerate(listed)
            if index < _MOST_GROUPS_LISTED or group == grouping.reference
        ]
        if rest := len(listed) - len(shown):
            shown.append(
                (plural(rest, "other group"), sum(size for _, size in listed) - sum(size for _, size, _ in shown), "")
            )
        if hidden:
            together = sum(grouping.sizes) - sum(size for _, size in listed)
            shown.append((f"{plural(len(hidden), 'withheld group')}, together", together, ""))
        if grouping.unknown:
            shown.append(("(unknown)", grouping.unknown, "left out"))
        rows += [[grouping.name, group, Estimate(size, note=note), size / everyone] for group, size, note in shown]
    return Grid(
        "Group sizes",
        [Column("Attribute"), Column("Group"), Column("People", "people"), Column("Share", "share")],
        rows,
        f"Other groups are compared with the reference. A small group (under {min_group_size:,} people) keeps its own "
        "figures, but does not set the largest or average gap.",
    )


def _size_note(size: int, min_group_size: int) -> str:
    return "empty" if size == 0 else "small" if size < min_group_size else ""


def describe(
    summary: InputSummary,
    min_group_size: int,
    attributes: Sequence[str] | None = None,
    withheld: Mapping[str, Sequence[str]] | None = None,
    further: Sequence[LeftOut] = (),
) -> list[Block]:
    chosen = [g for g in summary.groupings if not g.parts and (attributes is None or g.name in attributes)]
    system = [Paragraph(f"The audited system was reached through: {summary.system}.")] if summary.system else []
    notes = [Aside("How the file was read", [Bullets(summary.notes)])] if summary.notes else []
    sizes = _group_sizes(chosen, min_group_size, withheld or {})
    return [headline(summary), *system, *warnings(summary), *left_out(summary, further), sizes, *notes]


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    withheld = audit.withheld.groups if audit.withheld else None
    blocks = describe(audit.input, audit.plan.min_group_size, attributes, withheld, unmatched(audit, attributes))
    if any(map(audit.plan.is_estimated, attributes)):
        blocks.append(Paragraph("The size of an estimated group is a sum of probabilities, not a count.", quiet=True))
    return blocks


SET_UP = Section(key="data", title="The data", page="attributes", metrics=("unknown",), build=_build)

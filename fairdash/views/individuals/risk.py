"""Discriminative risk, of the audited system and of a stand-in."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Bars, Dots, HeatMap, Series
from fairdash.data.narrowing import ROW_OF_DATA
from fairdash.formatting import format_estimate, format_value, people, plural
from fairdash.metrics.base import Result, plain
from fairdash.metrics.context import Context
from fairdash.metrics.individuals.risk import flipped_people
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Grid, Notice, Paragraph
from fairdash.views.charting import keep_largest, values_and_ends
from fairdash.views.section import TOGETHER, Section
from fairdash.views.tables import estimate

DR, STAND_IN = "discriminative_risk", "stand_in_risk"

_MOST_GROUPS_DRAWN = 12
_MOST_PAIRS_LISTED = 200
_MOST_PEOPLE_PRINTED = 25
_FLIPPED_COLUMNS = (
    Column(ROW_OF_DATA, "number"),
    *map(Column, ("Group", "Changed to", "Decision", "Decision after")),
    Column("Score", "number"),
    Column("Score after", "number"),
)
_SHARE_CHANGED = Axis("Decisions that change", "share", low=0)


def _label(result: Result) -> str:
    return result.attribute or TOGETHER


def _headlines(audit: Audit, metric: str, names: Sequence[str]) -> list[Result]:
    """Each attribute's main figure, and that of all at once where every attribute is asked for."""
    wanted = [*names, *([None] if set(audit.plan.protected) <= set(names) else [])]
    return [result for name in wanted if (result := audit.find(metric, "all_groups", name))]


def _sentence(audit: Audit, result: Result) -> str:
    changing = f"Changing only {result.attribute}" if result.attribute else "Changing all of them at once"
    if result.value is None:
        shift = audit.find(DR, "score_shift", result.attribute)
        if shift is None or shift.value is None:
            return f"{changing}: {result.note}"
        return f"{changing} moves the score by {format_value(shift.value)} on average."
    if result.value == 0:
        return f"{changing} changes no decision among {people(result.n or 0)}."
    sentence = f"{changing} changes {format_estimate(result.value, result.low, result.high, 'share')} of decisions"
    if not (affected := result.number("affected")) or not result.n:
        return f"{sentence}."
    counted = f"{people(affected)} of {result.n:,}"
    if audit.plan.weight:
        return f"{sentence}, with the sampling weights. In the file, {counted} would fare differently."
    if math.isclose(affected, result.value * result.n):
        return f"{sentence}: {counted}."
    return f"{sentence}, on average over the other groups. {counted} would fare differently in at least one of them."


def _notes(audit: Audit, results: Sequence[Result]) -> list[Block]:
    """Each note once, with the attributes that it concerns."""
    concerned: dict[str, dict[str, None]] = {}
    for result in results:
        for row in audit.select(result.metric, attribute=result.attribute):
            if row.note:
                concerned.setdefault(row.note, {})[_label(row)] = None
    return [
        Notice(note if len(names) == len(results) > 1 else f"{', '.join(names)}: {note}")
        for note, names in concerned.items()
    ]


def _table(audit: Audit, results: Sequence[Result]) -> Grid:
    columns = [
        Column("Attribute changed"),
        Column("People", "people"),
        Column("Decisions that change (DR)", "share"),
        Column("Swapping with the reference only", "share"),
        Column("Average change in score", "number"),
    ]
    rows: list[list[Cell]] = [
        [_label(result), result.n, *(estimate(row) for row in audit.select(DR, attribute=result.attribute))]
        for result in results
    ]
    caption = (
        "DR moves each person to every other group in turn. The 95% intervals say how far the figures might differ "
        "among other people like these."
    )
    accuracies = [audit.detail(f"{DR}_accuracy", result.attribute) for result in results]
    if any(accuracy is not None for accuracy in accuracies):
        columns += [Column("Accuracy before", "share"), Column("Accuracy after", "share")]
        for row, accuracy in zip(rows, accuracies, strict=True):
            row += [
                None if accuracy is None or accuracy.empty else accuracy[when].iloc[0] for when in ("before", "after")
            ]
    return Grid("Discriminative risk and accuracy", columns, rows, caption)


def _unweighted_note(audit: Audit) -> str:
    return " People are counted without their weights." if audit.plan.weight else ""


def _moves(audit: Audit, metric: str, name: str) -> list[Block]:
    moves = audit.detail(f"{metric}_moves", name)
    if moves is None or not (moves := moves.dropna(subset=["n", "changed"]).query("n > 0"))["changed"].any():
        return []
    moves = moves.assign(share=moves["changed"] / moves["n"])
    whose = "The stand-in's decisions" if metric == STAND_IN else "Decisions"
    directed = [side for side in ("better", "worse") if side in moves]
    listed = moves if len(moves) <= _MOST_PAIRS_LISTED else moves.nlargest(_MOST_PAIRS_LISTED, "changed")
    grid = Grid(
        f"{whose} that change, by {name} before and after",
        [
            Column("Own group"),
            Column("Changed to"),
            Column("People", "people"),
            Column("Decisions that change", "share"),
            *(Column(f"For the {side}", "people") for side in directed),
        ],
        listed[["group", "to", "n", "share", *directed]].to_numpy(object).tolist(),
        "Each row takes everyone in one group and changes that one attribute."
        + _unweighted_note(audit)
        + ("" if listed is moves else f" The {len(listed)} of {len(moves):,} moves that change most are listed."),
        attribute=name,
    )
    largest = moves.loc[moves["changed"].idxmax()]
    sentence = (
        f"The move that touches most people is from “{largest['group']}” to “{largest['to']}”: it changes "
        f"{plural(largest['changed'], 'decision')} of {format_value(largest['n'], 'people')}"
        + "".join(f", {format_value(largest[side], 'people')} for the {side}" for side in directed)
    )
    chart = [_heat_map(audit, name, moves, whose)] if len(moves) > 2 else []
    return [Aside(f"From group to group: {name}", [Paragraph(f"{sentence}."), *chart, grid])]


def _heat_map(audit: Audit, name: str, moves: pd.DataFrame, whose: str) -> HeatMap:
    sizes = moves.groupby("group", sort=False)["n"].first()
    drawn = keep_largest(sizes, _MOST_GROUPS_DRAWN)
    shares = moves.pivot(index="group", columns="to", values="share").reindex(index=drawn.index, columns=drawn.index)
    return HeatMap(
        title=f"{whose} that change when {name} does",
        caption="Each cell is the share of the row's group whose decision changes when they are given the column's."
        + _unweighted_note(audit)
        + ("" if len(drawn) == len(sizes) else f" The {len(drawn)} largest of {len(sizes)} groups are shown."),
        sample=people(drawn.sum()),
        rows=list(drawn.index),
        columns=list(drawn.index),
        values=[[plain(share) for share in row] for row in shares.to_numpy()],
        small=[[size < audit.plan.min_group_size and a != b for b in drawn.index] for a, size in drawn.items()],
        groups=[[own] * len(drawn) for own in drawn.index],
        scale=_SHARE_CHANGED,
        row_label="Own group",
        column_label="Changed to",
        attribute=name,
    )


def _sample(results: Sequence[Result]) -> str:
    return people(max(result.n or 0 for result in results))


def _risk_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    if not (results := _headlines(audit, DR, names)):
        return []
    blocks: list[Block] = [Bullets([_sentence(audit, result) for result in results])]
    if any(result.value for result in results):
        blocks.append(
            Dots(
                title="Decisions that change when only the attribute does",
                caption="Each dot is the discriminative risk, with its 95% interval. At 0, no decision changes.",
                sample=_sample(results),
                categories=[_label(result) for result in results],
                series=[Series("Discriminative risk", *values_and_ends(results))],
                x=_SHARE_CHANGED,
            )
        )
    blocks += [*_notes(audit, results), _table(audit, results)]
    if (checks := audit.detail(f"{DR}_checks")) is not None:
        blocks.append(Paragraph(" ".join(checks["note"]), quiet=True))
    return blocks + [block for name in names for block in _moves(audit, DR, name)]


def _stand_in_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    results = [result for result in _headlines(audit, STAND_IN, names) if result.value is not None]
    if not results:
        return []
    agreement, guessing = (format_value(results[0].number(key), "share") for key in ("agreement", "guessing"))
    shuffled = [result.number("shuffled") for result in results]
    drawn = " It was fitted to a random sample of the file." if results[0].extra.get("sampled") else ""
    return [
        Notice(
            "This is a model that fairdash fitted, not the audited system. Its figures can be far too high or too low: "
            "use them to decide whether to send a probe.",
            "warning",
        ),
        Paragraph(
            f"The stand-in agrees with {agreement} of decisions that it had not seen. Always giving the commonest "
            f"decision would agree with {guessing}.{drawn}"
        ),
        Bars(
            title="Stand-in only: decisions that change when the attribute does",
            caption="Not the audited system. The second bar is what a stand-in reads for an attribute dealt at random.",
            sample=_sample(results),
            categories=[_label(result) for result in results],
            series=[
                Series("Stand-in", [result.value for result in results]),
                Series("Attribute shuffled", shuffled, style=NEUTRAL),
            ],
            x=_SHARE_CHANGED,
        ),
        Grid(
            "Risk of the stand-in",
            [
                Column("Attribute changed"),
                Column("People", "people"),
                Column("Decisions that change", "share"),
                Column("Swapping with the reference only", "share"),
                Column("Change in the chance of a positive decision", "points"),
                Column("Decisions that change, attribute shuffled", "share"),
            ],
            [
                [_label(result), result.n, *map(estimate, audit.select(STAND_IN, attribute=result.attribute)), noise]
                for result, noise in zip(results, shuffled, strict=True)
            ],
            "A figure near the shuffled one is noise from fitting. One far above it may still come from an input that "
            "is missing from the file and goes with the attribute.",
        ),
        *(block for name in names for block in _moves(audit, STAND_IN, name)),
    ]


def _individuals(audit: Audit, context: Context, name: str) -> list[Block]:
    result = audit.find(DR, "all_groups", name)
    if result is None or not result.value:
        return []
    frame = flipped_people(context, name)
    identifier = [Column(audit.plan.identifier)] if audit.plan.identifier else []
    columns = [column for column in (*identifier, *_FLIPPED_COLUMNS) if column.label in frame]
    rows = frame[[column.label for column in columns]].head(_MOST_PEOPLE_PRINTED).to_numpy(object).tolist()
    caption = f"The first {len(rows)} of {people(len(frame))}, largest change in score first."
    return [Grid(f"People whose decision changes with {name}", columns, rows, caption)]


RISK = Section(
    key="risk",
    title="Changing only the attribute",
    page="individuals",
    metrics=(DR,),
    build=_risk_blocks,
    individuals=_individuals,
)
STAND_IN_RISK = Section(
    key="stand_in", title="A stand-in for the system", page="individuals", metrics=(STAND_IN,), build=_stand_in_blocks
)
SECTIONS: tuple[Section, ...] = (RISK, STAND_IN_RISK)

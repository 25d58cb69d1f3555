"""FairSHAP beside the other remedies, on models trained on the file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Bars, Curve, Lines, Series
from fairdash.formatting import Unit, format_digits, format_value, people, plural
from fairdash.metrics import registry
from fairdash.metrics.alternatives.remedies import ALTER_TEST_ROWS, REMEDIES, REPAIR_METRICS, repaired_attribute
from fairdash.repair.trade_offs import unbeaten
from fairdash.views.alternatives.trade_offs import WIDEST_GAP, frontier_chart
from fairdash.views.blocks import Aside, Block, Bullets, Cell, Column, Estimate, Grid, Heading, Notice, Paragraph
from fairdash.views.section import Section
from fairdash.views.tables import estimate, extra_estimate

_BEHAVIOUR = {
    "accuracy": "Accuracy",
    "repair_decision_flips": "Decisions flipped (DR)",
    "score_shift": "Score shift",
    "repair_demographic_parity": "Demographic parity",
    "repair_equal_opportunity": "Equal opportunity",
    "repair_predictive_parity": "Predictive parity",
}
_HOW_THEY_WORK = (
    "Unchanged model: trained on the features and the group, as they stand in the file.",
    "FairSHAP: finds the training cells that make the score depend on the group, gives each the value of a "
    "look-alike from the other group, and trains again. The model still sees the group.",
    "Attribute dropped: the model never sees the group. Changing the group then moves nothing, but features that "
    "stand in for it can leave the gap in place.",
    "Correlation removal: subtracts from every feature the average difference between the groups. A model can "
    "often still tell the groups apart from the adjusted values.",
    "Disparate impact removal: moves each number to a value that both groups share at the same rank.",
)


def _cell(audit: Audit, key: str, remedy: str) -> Cell:
    (result,) = audit.select(key, remedy)
    deviation, unit = result.number("deviation"), registry.metric(key).unit
    spread = f"± {format_digits(deviation, unit)}" if deviation else ""
    return Estimate(result.value, note=spread)


def _movement(audit: Audit, key: str, unit: Unit, remedy: str = "repaired") -> str:
    """For instance "from 7.5 points to 2.3 points (a clear fall)"."""
    (before,), (after,) = audit.select(key, "baseline"), audit.select(key, remedy)
    change, reading = extra_estimate(after, "change"), "no clear change"
    if change.high is not None and change.high < 0:
        reading = "a clear fall"
    elif change.low is not None and change.low > 0:
        reading = "a clear rise"
    return f"from {format_value(before.value, unit)} to {format_value(after.value, unit)} ({reading})"


def _smallest_gap(audit: Audit) -> str:
    key = "repair_demographic_parity"
    gaps = [gap for gap in audit.select(key) if gap.value is not None]
    remedy = str(min(gaps, key=lambda gap: gap.value or 0).form) if gaps else "baseline"
    if remedy == "baseline":
        return "No remedy gives a smaller gap in positive decisions than the unchanged model."
    if remedy == "repaired":
        return "No other remedy gives a smaller gap in positive decisions."
    return (
        f"The remedy with the smallest gap is “{REMEDIES[remedy]}”: it takes the gap "
        f"{_movement(audit, key, 'points', remedy)} and accuracy {_movement(audit, 'accuracy', 'share', remedy)}."
    )


def _comparison(audit: Audit, name: str) -> list[Block]:
    keys = [key for key in _BEHAVIOUR if key in audit.computed]
    if not keys:
        return []
    grouping, first = audit.grouping(name), audit.select(keys[0])[0]
    sample = people(first.n or 0)
    rest = "everyone else" if len(grouping.groups) > 2 else next(g for g in grouping.groups if g != grouping.reference)
    blocks: list[Block] = [Notice("These are models that fairdash trained on these rows, not the audited system.")]
    if {"accuracy", "score_shift", "repair_demographic_parity"} <= set(keys):
        blocks += [
            Paragraph(
                f"Comparing {grouping.reference} with {rest} by {name}, FairSHAP takes the score shift "
                f"{_movement(audit, 'score_shift', 'points')}, the gap in positive decisions "
                f"{_movement(audit, 'repair_demographic_parity', 'points')} and accuracy "
                f"{_movement(audit, 'accuracy', 'share')}."
            ),
            *_frontier(audit, name, sample),
            Paragraph(_smallest_gap(audit)),
        ]
    folds = audit.plan.repair.folds
    splits = round((first.number("folds") or 0) / folds)
    repeats = f", drawn afresh {splits} times" if splits > 1 else ""
    notes = dict.fromkeys(result.note for key in keys for result in audit.select(key) if result.note)
    blocks.append(
        Grid(
            f"What each remedy achieves, by {name}",
            [Column("Remedy"), *(Column(_BEHAVIOUR[key], registry.metric(key).unit) for key in keys)],
            [[title, *(_cell(audit, key, remedy) for key in keys)] for remedy, title in REMEDIES.items()],
            caption=f"Means over {folds} held-out folds{repeats}, ± their standard "
            "deviation. Lower is better for all but accuracy. Decisions flipped and score shift are the effect of "
            f"changing only a person's group; the last three are gaps between the two sides. {' '.join(notes)}".strip(),
        )
    )
    changes = Grid(
        "Change from the unchanged model",
        [Column("Remedy"), *(Column(_BEHAVIOUR[key], "points") for key in keys)],
        [
            [title, *(extra_estimate(audit.select(key, remedy)[0], "change") for key in keys)]
            for remedy, title in REMEDIES.items()
            if remedy != "baseline"
        ],
        caption="With approximate 95% intervals. A change is called clear when its interval leaves out zero.",
    )
    return [
        *blocks,
        Aside("What each remedy does to the data", _costs(audit, name), essential=True),
        Aside("How the remedies work, and how sure each change is", [Bullets(_HOW_THEY_WORK), changes]),
    ]


def _frontier(audit: Audit, name: str, sample: str) -> list[Block]:
    accuracy, gaps = (
        np.array([result.value for result in audit.select(key)], float)
        for key in ("accuracy", "repair_demographic_parity")
    )
    titles = list(REMEDIES.values())
    best = [title for title, kept in zip(titles, unbeaten(accuracy, gaps), strict=True) if kept]
    caption = (
        f"Not beaten on both accuracy and gap: {'; '.join(best)}. "
        "Differences smaller than the spread in the table may be chance."
    )
    title = f"Accuracy and gap by {name} under each remedy"
    return [frontier_chart(title, caption, titles, accuracy, gaps, "Gap in positive decisions", sample)] if best else []


def _costs(audit: Audit, name: str) -> list[Block]:
    if not {"data_fidelity", "cells_changed", "repair_widest_gap"} <= set(audit.computed):
        return []
    blocks: list[Block] = [
        Grid(
            "What each remedy does to the data",
            [
                Column("Remedy"),
                Column("Training cells changed", "share"),
                Column("Distortion (data fidelity)", "number"),
                Column("Must new people's inputs be altered?"),
            ],
            [
                [
                    title,
                    _cell(audit, "cells_changed", remedy),
                    _cell(audit, "data_fidelity", remedy),
                    "Yes, by their group" if remedy in ALTER_TEST_ROWS else "No",
                ]
                for remedy, title in REMEDIES.items()
            ],
            caption="Distortion is how far a column's distribution moves, on average: 0 is not at all, and 1 is one "
            "standard deviation. Using a person's group when deciding, to alter their inputs or as an input, "
            "may itself be unlawful.",
        )
    ]
    if len(audit.grouping(name).groups) > 2:
        widest = audit.select("repair_widest_gap")
        blocks.append(
            Grid(
                f"With every group of {name} kept apart",
                [Column("Remedy"), Column(WIDEST_GAP, "points")],
                [[REMEDIES[str(gap.form)], estimate(gap)] for gap in widest],
                caption="Pooling everyone else can hide a gap. This is the highest group's rate of positive decisions "
                f"less the lowest's, with its 95% interval. {widest[0].note or ''}".strip(),
            )
        )
    return blocks


def _curve(audit: Audit, name: str) -> list[Block]:
    curve = audit.detail("repair_curve", name)
    if curve is None or not curve.edits.any():
        return []
    falls = [
        Curve(title, curve.edits.tolist(), (1 - curve[column] / curve[column][0]).tolist(), points=True)
        for column, title in (("score_shift", "Score shift"), ("decision_flips", "Decisions flipped (DR)"))
        if curve[column][0]
    ]
    chart = Lines(
        title=f"Risk by {name} against the number of edits",
        caption="The edits are made in order of their Shapley value, and the model is trained again at each point. "
        "Higher is better; below zero, the edits made the risk worse. Means over the held-out folds.",
        sample=people(audit.select("score_shift")[0].n or 0),
        curves=falls,
        x=Axis("Cells edited in a training fold", "people", low=0),
        y=Axis("Fall in risk", "share"),
    )
    return [chart] if falls else []


def _edits(audit: Audit, name: str) -> list[Block]:
    edits = audit.detail("repair_edits", name)
    cells, rows = (audit.find("fairshap_edits", form, name) for form in ("cells", "people"))
    if edits is None or cells is None or rows is None or not cells.n:
        return []
    threshold = f"{audit.plan.repair.threshold:g}"
    if not cells.value:
        return [Paragraph(f"At a threshold of {threshold}, FairSHAP edits nothing. A lower threshold edits more.")]
    edits = edits.sort_values("edits", ascending=False, kind="stable")
    edited = edits[edits.edits > 0]
    table = Grid(
        "Edits by feature",
        [Column("Feature"), Column("People edited", "people"), Column("Average size of an edit", "number")],
        [
            [row.feature, row.edits, "" if not row.edits else "another category" if row.is_category else row.mean_move]
            for row in edits.itertuples()
        ],
        caption="Sizes are in the feature's own units.",
    )
    return [
        Paragraph(
            f"Over {audit.scope_of().words}, at a threshold of {threshold}, FairSHAP edits "
            f"{plural(cells.number('count') or 0, 'cell')} ({format_value(cells.value, 'share')} of the features' "
            f"cells), in the rows of {people(rows.number('count') or 0)}, most often in "
            f"{edited.feature.iloc[0]}. Each new value is a real one, from a look-alike with the same outcome."
        ),
        Bars(
            title="Features that FairSHAP edits",
            caption="The share of people for whom each feature is edited. Features with no edits are left out.",
            sample=people(cells.n),
            categories=edited.feature.tolist(),
            series=[Series("Edited", (edited.edits / cells.n).tolist())],
            x=Axis("People edited", "share"),
        ),
        Aside("How large the edits are", [table]),
    ]


def _build(audit: Audit, attributes: Sequence[str]) -> list[Block]:
    name = repaired_attribute(audit.plan)
    if name not in attributes:
        return []
    fairshap = [*_edits(audit, name), *_curve(audit, name)]
    return [*_comparison(audit, name), *([Heading("What FairSHAP edits"), *fairshap] if fairshap else [])]


REMEDIES_SECTION = Section(
    key="remedies",
    title="Remedies, on models trained on the file",
    page="alternatives",
    metrics=REPAIR_METRICS,
    build=_build,
)
SECTIONS = (REMEDIES_SECTION,)

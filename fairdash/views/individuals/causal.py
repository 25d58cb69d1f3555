"""Counterfactual fairness and proxy discrimination with their assumption, and matched people's explanations."""

from __future__ import annotations

from collections.abc import Sequence

from fairdash.audit import Audit
from fairdash.charts.spec import Axis, Bars, Series
from fairdash.formatting import format_estimate, format_value, p_words, plural
from fairdash.metrics.base import Result
from fairdash.views.blocks import Aside, Block, Cell, Column, Grid, Notice, Paragraph
from fairdash.views.group_figures import is_significant
from fairdash.views.individuals.risk import DR
from fairdash.views.section import Section
from fairdash.views.tables import estimate

_WHAT_MOVES = {
    DR: "The attribute alone (discriminative risk)",
    "proxy_discrimination": "The influenced features alone (proxy discrimination)",
    "counterfactual_fairness": "Both (counterfactual fairness)",
}
_MOVED = ("counterfactual_fairness", "proxy_discrimination")
_MOST_INPUTS_DRAWN = 8


def _knock_on_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    return [block for name in names for block in _knock_on(audit, name)]


def _knock_on(audit: Audit, name: str) -> list[Block]:
    results = [result for metric in _MOVED for result in audit.select(metric, attribute=name)]
    defined = [result for result in results if result.value is not None]
    if not defined:
        return [Paragraph(f"{name}: {result.note}", quiet=True) for result in results[:1]]
    blocks: list[Block] = []
    both = audit.find("counterfactual_fairness", "all_groups", name)
    if both and both.value is not None:
        share = format_estimate(both.value, both.low, both.high, "share")
        blocks.append(
            Paragraph(
                f"If {name} changed, and the features that it influences with it, {share} of decisions would change."
            )
        )
    rows: list[list[Cell]] = []
    for metric, what in _WHAT_MOVES.items():
        if audit.select(metric, attribute=name):
            found = (audit.find(metric, form, name) for form in ("all_groups", "score_shift"))
            rows.append([what, *(estimate(row) if row else None for row in found)])
    blocks += [
        Notice(f"{defined[0].note} That is the auditor's assumption, which the data cannot test.", "warning"),
        Grid(
            f"Direct and knock-on effects of {name}",
            [
                Column("What is changed"),
                Column("Decisions that change", "share"),
                Column("Average change in score", "number"),
            ],
            rows,
            "Averaged over every other group. The rows need not add up. The 95% intervals take the assumption and the "
            "group averages as given.",
        ),
    ]
    if (means := audit.detail("influenced_means", name)) is not None:
        grid = Grid(
            f"Averages of the features that {name} is assumed to influence",
            [Column("Feature"), Column("Group"), Column("Average", "number")],
            means[["feature", "group", "mean"]].to_numpy(object).tolist(),
            "A person's value moves by the difference between two groups' averages, rounded if it is a whole number.",
        )
        blocks.append(Aside(f"The shifts assumed for {name}", [grid], essential=True))
    return blocks


def _explanation_blocks(audit: Audit, names: Sequence[str]) -> list[Block]:
    results = [result for name in names if (result := audit.find("procedural_fairness", None, name))]
    return [block for result in results for block in _explanations(audit, result)]


def _explanations(audit: Audit, result: Result) -> list[Block]:
    name, chance = str(result.attribute), result.number("chance")
    shares = audit.detail("explanations", name)
    if result.value is None or result.p is None or shares is None or chance is None:
        return [Paragraph(f"{name}: {result.note}", quiet=True)]
    reference = audit.grouping(name).reference
    reading = (
        "more than chance would give. Imperfect matches can cause that too, so see which inputs differ"
        if is_significant(result.p)
        else "no more than chance would give. With so few pairs, only a marked difference would show"
    )
    shares = shares.loc[(shares["reference"] - shares["others"]).abs().nlargest(_MOST_INPUTS_DRAWN).index]
    return [
        Paragraph(
            f"By {name}, matched people's explanations differ by {format_value(result.value)} (chance level "
            f"{format_value(chance)}, {p_words(result.p)}): {reading}."
        ),
        Bars(
            title=f"What each input adds to matched people's scores, by {name}",
            caption="Each bar is an input's average part in the score (its Shapley value), against a typical person. "
            f"The inputs on which the two sides differ most come first. {result.note}",
            sample=plural(result.n or 0, "matched pair"),
            categories=shares["input"].tolist(),
            series=[Series(reference, shares["reference"].tolist()), Series("Other groups", shares["others"].tolist())],
            x=Axis("Average part in the score"),
        ),
    ]


SECTIONS: tuple[Section, ...] = (
    Section(
        key="knock_on",
        title="Changing the attribute and what it influences",
        page="all_measures",
        metrics=_MOVED,
        build=_knock_on_blocks,
    ),
    Section(
        key="explanations",
        title="Do matched people get the same explanation?",
        page="all_measures",
        metrics=("procedural_fairness",),
        build=_explanation_blocks,
    ),
)

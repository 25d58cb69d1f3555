"""A score before and after it is moved towards an adjusted one, with the gap against accuracy along the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fairdash.audit import Audit
from fairdash.charts.spec import NEUTRAL, Axis, Curve, Lines, Mark
from fairdash.findings.gaps.rates import has_decision
from fairdash.formatting import format_digits, format_value, people
from fairdash.metrics import registry
from fairdash.metrics.scores.dial import (
    AS_AUDITED,
    DIAL_DETAIL,
    HISTOGRAMS_DETAIL,
    SELECTED_DETAIL,
    STEPS,
    TARGETS,
    position,
)
from fairdash.views.charting import groups_drawn_note
from fairdash.views.group_figures import unknown_words, with_reference
from fairdash.views.scores.explorer import Explorer, Stop, Track, signed
from fairdash.views.scores.sweep import by_group

_TARGET_TITLES: dict[str, str] = dict(zip(TARGETS, ("The paper's residual", "Matched quantiles"), strict=True))
SHAPES = ("Density", "Cumulative")
_MOST_LEGIBLE_DENSITIES = 5


@dataclass(frozen=True)
class Dial:
    """One attribute's saved tables, as charts and words."""

    audit: Audit
    name: str
    figures: pd.DataFrame
    selected: pd.DataFrame
    histograms: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, audit: Audit, name: str, drawn: Sequence[str] | None = None) -> Dial | None:
        figures, selected = audit.detail(DIAL_DETAIL, name), audit.detail(SELECTED_DETAIL, name)
        histograms = by_group(audit.detail(HISTOGRAMS_DETAIL, name))
        histograms = {group: rows for group, rows in histograms.items() if drawn is None or group in drawn}
        if figures is None or selected is None or not histograms:
            return None
        figures = figures.set_index("position").astype({"gap": float, "accuracy": float})
        return cls(audit, name, figures, selected.set_index("group"), histograms)

    @property
    def _plain(self) -> str:
        return self.audit.words.column(self.name)

    @property
    def _selected_word(self) -> str:
        return self.audit.words.positive if has_decision(self.audit.plan) else "in the better half"

    @cached_property
    def _shares(self) -> dict[str, np.ndarray]:
        """By position, each group's share in each bin."""
        places = self.figures.index.drop(AS_AUDITED)
        shares = np.array([rows[places].to_numpy(float) / rows["n"].iloc[0] for rows in self.histograms.values()])
        return dict(zip(places, shares.transpose(2, 0, 1), strict=True))

    @cached_property
    def _edges(self) -> np.ndarray:
        bins = next(iter(self.histograms.values()))
        return np.append(bins["from"].to_numpy(float), bins["to"].iloc[-1])

    @cached_property
    def _tallest(self) -> float:
        return min(1.05 * max(shares.max() for shares in self._shares.values()), 1.0)

    @property
    def clearest_shape(self) -> str:
        """Many densities tangle, where cumulative curves stay in order."""
        return SHAPES[len(self.histograms) > _MOST_LEGIBLE_DENSITIES]

    def distributions(self, target: str, step: int, shape: str) -> Lines:
        """Every position is drawn on the same axes."""
        assert self.audit.plan.score
        grouping, edges, shares = self.audit.grouping(self.name), self._edges, self._shares[position(target, step)]
        if is_cumulative := shape == SHAPES[1]:
            x, shares = edges, np.pad(shares.cumsum(axis=1), [(0, 0), (1, 0)])
            y = Axis("Share at or below", "share", 0, 1)
        else:
            x, y = edges[:-1] / 2 + edges[1:] / 2, Axis("Share of the group", "share", 0, self._tallest)
        moved = f"After, by {self._plain}: {_TARGET_TITLES[target].lower()}, {step}%" if step else ""
        return Lines(
            title=(moved or f"Before, by {self._plain}") + (", cumulative" if is_cumulative else ""),
            caption=f"In bands of {format_value(edges[1] - edges[0])}; the end bands take in outliers."
            + groups_drawn_note(grouping, len(self.selected)),
            sample=people(sum(rows["n"].iloc[0] for rows in self.histograms.values())),
            curves=[
                Curve(with_reference(grouping, group), x.tolist(), own.tolist(), style=grouping.groups.index(group))
                for group, own in zip(self.histograms, shares, strict=True)
            ],
            x=Axis(self.audit.words.column(self.audit.plan.score.column), low=edges[0], high=edges[-1]),
            y=y,
            setting=step,
            attribute=self.name,
        )

    @cached_property
    def _has_accuracy(self) -> bool:
        return bool(self.figures["accuracy"].notna().all())

    @property
    def _trade_off_title(self) -> str:
        return f"Gap against {'accuracy' if self._has_accuracy else 'the share taken out'}"

    @cached_property
    def _trade_off(self) -> Lines:
        """Against accuracy or, without outcomes, against the dial itself."""
        has_accuracy, curves = self._has_accuracy, list[Curve]()
        for target, title in _TARGET_TITLES.items():
            rows = self.figures.loc[[position(target, step) for step in STEPS]]
            x = rows["accuracy"].tolist() if has_accuracy else [step / 100 for step in STEPS]
            curves.append(Curve(title, x, rows["gap"].tolist(), dashed=bool(curves), points=True, style=NEUTRAL))
        audited = self.figures.loc[AS_AUDITED]
        mark = Mark("Audited", audited["accuracy"] if has_accuracy else 0, audited["gap"])
        return Lines(
            title=f"{self._trade_off_title}, by {self._plain}",
            caption=f"The widest gap between two groups in the share {self._selected_word}, at each 10% of the dial. "
            "It is measured on the people that the adjustment was fitted to, so it would be wider on others.",
            curves=curves,
            x=Axis("Accuracy" if has_accuracy else "Taken out", "share"),
            y=Axis("Widest gap", "points", low=0),
            marks=[mark] if has_decision(self.audit.plan) else [],
        )

    def trade_off(self, target: str, step: int) -> Lines:
        chart, at = self._trade_off, STEPS.index(step)
        curve = chart.curves[list(_TARGET_TITLES).index(target)]
        title = f"{chart.title}: {_TARGET_TITLES[target].lower()}"
        return replace(
            chart, title=title, marks=[*chart.marks, Mark(f"{step}%", curve.x[at], curve.y[at])], setting=step
        )

    def sentence(self, target: str, step: int) -> str:
        start, now = self.figures.loc[AS_AUDITED], self.figures.loc[position(target, step)]
        gap = f"{format_digits(start['gap'], 'points')} to {format_value(now['gap'], 'points')}"
        pair = f" (now “{now['highest']}” over “{now['lowest']}”)" if now["gap"] > 0 else ""
        parts = [f"The widest gap goes from {gap}{pair}"] if pd.notna(now["gap"]) else []
        if pd.notna(now["accuracy"]):
            ends = " to ".join(format_value(row["accuracy"], "share") for row in (start, now))
            parts.append(f"accuracy from {ends}" if parts else f"Accuracy goes from {ends}")
        changed = f"{'Decisions' if has_decision(self.audit.plan) else 'Places'} changed: {now['changed']:,.0f}."
        return f"{', and '.join(parts)}. {changed}" if parts else changed

    def _cells(self, group: str, place: str) -> list[tuple[str, str]]:
        size, before, after = (self.selected.at[group, column] for column in ("n", AS_AUDITED, place))
        shares = [format_value(count / size if size else None, "share") for count in (before, after)]
        small = ", small" if size < self.audit.plan.min_group_size else ""
        change = signed(round(after - before))
        return [(shares[0], f"of {size:,}{small}"), (shares[1], ""), (change, "")]

    def _track(self, target: str, shape: str) -> Track:
        stops = [
            Stop(
                value=step,
                label=f"{step}%",
                sentence=self.sentence(target, step),
                rows=[self._cells(group, position(target, step)) for group in self.histograms],
                charts={
                    1: replace(self.distributions(target, step, shape), title=f"After: {step}% taken out"),
                    2: replace(self.trade_off(target, step), title=self._trade_off_title),
                },
            )
            for step in STEPS
        ]
        before = replace(self.distributions(target, 0, shape), title="Before")
        return Track([before, *stops[-1].charts.values()], stops)

    def explorer(self, start: float | None, choices: Sequence[int] = ()) -> Explorer:
        grouping, word = self.audit.grouping(self.name), self._selected_word
        caution = registry.metric("changed_decisions").design_caution(self.audit.plan) if self.audit.plan.weight else ""
        return Explorer(
            label="Taken out",
            tracks=[self._track(target, shape) for target in _TARGET_TITLES for shape in SHAPES],
            start=STEPS[-1] if start is None else start,
            groups={with_reference(grouping, group): grouping.groups.index(group) for group in self.histograms},
            columns=["Group", f"Share {word}", "After", f"Change in {self.audit.words.people}"],
            caption=f"As many are {word} in all at every position. People tied for the last places share them. "
            f"{caution} {unknown_words(self.audit, grouping)}".strip(),
            switches={"Towards": list(_TARGET_TITLES.values()), "Drawn as": SHAPES},
            choices=choices or (0, SHAPES.index(self.clearest_shape)),
        )

    def charts(self, target: str, step: int, shape: str) -> list[Lines]:
        """What the explorer shows at one position."""
        after = [self.distributions(target, step, shape)] if step else []
        return [self.distributions(target, 0, shape), *after, self.trade_off(target, step)]

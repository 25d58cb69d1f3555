"""Discriminative risk: move each person to other groups, and count the decisions that change."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairdash.arrays import FloatArray, IntArray
from fairdash.errors import InputError, UndefinedError
from fairdash.progress import Progress, ignore_progress, part_of

MOST_JOINT_SWAPS = 256
"""Past this many ways of changing several attributes at once, each person gets a sample of them."""

DRAWS = 16
"""The size of that sample, for each of the two rules."""


@dataclass(frozen=True)
class Swap:
    """One move for everybody, and its weight in each person's average under either rule."""

    targets: IntArray
    weight: float
    reference_weight: FloatArray


@dataclass(frozen=True)
class Swaps:
    """The moves to try. `groups` is (people, attributes); each attribute has `sizes` groups, numbered from 0."""

    groups: IntArray
    sizes: tuple[int, ...]
    references: tuple[int, ...]
    seed: int = 0

    @property
    def possible(self) -> int:
        return prod(size - 1 for size in self.sizes)

    @property
    def sampled(self) -> bool:
        return len(self.sizes) > 1 and self.possible > MOST_JOINT_SWAPS

    def __len__(self) -> int:
        return 2 * DRAWS if self.sampled else self.possible

    def __iter__(self) -> Iterator[Swap]:
        sizes = np.array(self.sizes)
        in_reference = self.groups == self.references
        if not self.sampled:
            for steps in np.ndindex(*(sizes - 1)):
                targets = (self.groups + steps + 1) % sizes
                chance = np.where(in_reference, 1 / (sizes - 1), targets == self.references).prod(axis=1)
                yield Swap(targets, 1 / self.possible, chance)
            return
        random = np.random.default_rng(self.seed)
        for _ in range(DRAWS):
            targets = (self.groups + random.integers(1, sizes, self.groups.shape)) % sizes
            yield Swap(targets, 1 / DRAWS, np.zeros(len(targets)))
            yield Swap(np.where(in_reference, targets, self.references), 0.0, np.full(len(targets), 1 / DRAWS))


@dataclass(frozen=True)
class Answers:
    """What a system says of each person. A decision is 1 (positive) or 0, or a class's number."""

    scores: FloatArray | None
    decisions: IntArray | None

    def take(self, people: IntArray) -> Answers:
        scores, decisions = self.scores, self.decisions
        return Answers(None if scores is None else scores[people], None if decisions is None else decisions[people])


@dataclass(frozen=True)
class Changes:
    """For each person, an average over their swaps. All zero where the system gives no score, or no decision."""

    flipped: FloatArray
    flipped_by_reference_rule: FloatArray
    shift: FloatArray
    right_after: FloatArray
    """The share of swaps after which the decision equals the outcome."""
    example: IntArray
    """(people, attributes): the groups of one swap that changes the decision, or −1 where none does."""
    example_answers: Answers
    moves: IntArray | None
    """For one attribute, ``[0 or 1, from, to]``: how many decisions fall (1 to 0) or rise."""


def count_changes(
    swaps: Swaps,
    before: Answers,
    answer: Callable[[int, IntArray, Progress], Answers],
    outcomes: IntArray | None = None,
    progress: Progress = ignore_progress,
) -> Changes:
    """Ask for one swap at a time, as ``answer(its number, its targets, progress)``, so memory stays that of one."""
    people = len(swaps.groups)
    flipped, by_reference, shift, right, example_scores = np.zeros((5, people))
    example, example_decisions = np.full(swaps.groups.shape, -1), np.full(people, -1)
    moves = np.zeros((2, swaps.sizes[0], swaps.sizes[0]), int) if len(swaps.sizes) == 1 else None
    for number, swap in enumerate(swaps):
        after = answer(number, swap.targets, part_of(progress, number, len(swaps)))
        if before.scores is not None and after.scores is not None:
            moved = after.scores != before.scores
            shift[moved] += swap.weight * np.abs(after.scores[moved] - before.scores[moved])
        if before.decisions is not None and after.decisions is not None:
            changed = after.decisions != before.decisions
            flipped += swap.weight * changed
            by_reference += swap.reference_weight * changed
            if outcomes is not None:
                right += swap.weight * (after.decisions == outcomes)
            # The move to the reference group is the one that a reader asks about first.
            shown = changed & ((example[:, 0] < 0) | (swap.targets == swaps.references).all(axis=1))
            example[shown], example_decisions[shown] = swap.targets[shown], after.decisions[shown]
            if after.scores is not None:
                example_scores[shown] = after.scores[shown]
            if moves is not None:
                rises = (after.decisions > before.decisions)[changed].astype(int)
                np.add.at(moves, (rises, swaps.groups[changed, 0], swap.targets[changed, 0]), 1)
        progress((number + 1) / len(swaps))
    shown_answers = Answers(None if before.scores is None else example_scores, example_decisions)
    # Weights such as 1/9 can sum to a hair over 1.
    return Changes(
        flipped.clip(max=1), by_reference.clip(max=1), shift, right.clip(max=1), example, shown_answers, moves
    )


@dataclass(frozen=True)
class DiscriminativeRisk:
    all_groups: float
    reference_swap: float
    score_shift: float | None


def discriminative_risk(
    groups: ArrayLike,
    answers_as: Mapping[Any, ArrayLike],
    *,
    cutoff: float | None = None,
    reference: Hashable | None = None,
) -> DiscriminativeRisk:
    """The share of people whose decision changes when only their group does.

    With f(x, a) the decision for features x in group a, and k groups,
    DR = mean over people of Σ_{b ≠ a} 1[f(x, b) ≠ f(x, a)] / (k − 1).

    Parameters
    ----------
    groups : array-like of shape (people,)
        Each person's own group.
    answers_as : mapping from group to array-like of shape (people,)
        What the system says of everybody when put in that group: decisions of any number of classes, or scores.
    cutoff : float, optional
        Says that the answers are scores, and that one at or above it is a positive decision.
    reference : optional
        The reference group. By default the largest.

    Returns
    -------
    DiscriminativeRisk
        `all_groups` as above; `reference_swap`, in which others move only to the reference group; and, for scores,
        `score_shift`, the mean absolute change in score.

    References
    ----------
    Bian and Zhang, "Increasing Fairness via Combination with Learning Guarantees".

    Examples
    --------
    >>> discriminative_risk(["f", "m"], {"f": [0.25, 0.5], "m": [0.75, 0.5]}, cutoff=0.5)
    DiscriminativeRisk(all_groups=0.5, reference_swap=0.5, score_shift=0.25)
    """
    found, codes, counts = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    names: Sequence[Any] = found.tolist()
    if len(names) < 2:
        raise UndefinedError("There is no other group to move anyone to.")
    if reference is not None and reference not in names:
        raise InputError(f"Nobody is in the reference group “{reference}”.")
    if any(np.shape(answers_as.get(name, ())) != codes.shape for name in names):
        raise InputError("Give, for every group, one answer for each person.")
    table = np.array([answers_as[name] for name in names], dtype=None if cutoff is None else float)
    if (table != table).any():
        raise InputError("An answer is missing. Leave that person out, or have them scored.")
    classes = np.unique(table, return_inverse=True)[1].reshape(table.shape) if cutoff is None else table >= cutoff

    def answers(targets: IntArray) -> Answers:
        cells = targets, np.arange(len(codes))
        return Answers(None if cutoff is None else table[cells], classes[cells].astype(int))

    swaps = Swaps(
        codes[:, None], (len(names),), (int(counts.argmax()) if reference is None else names.index(reference),)
    )
    changes = count_changes(swaps, answers(codes), lambda number, targets, progress: answers(targets[:, 0]))
    shift = None if cutoff is None else float(changes.shift.mean())
    return DiscriminativeRisk(float(changes.flipped.mean()), float(changes.flipped_by_reference_rule.mean()), shift)

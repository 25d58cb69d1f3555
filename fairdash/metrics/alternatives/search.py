"""A less discriminatory alternative: trained on one part of the file, chosen on another, and confirmed on a third."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.errors import UndefinedError
from fairdash.formatting import join_words
from fairdash.metrics.alternatives.gains import (
    GAIN_KEYS,
    Tested,
    as_favourable,
    decided_people,
    gain_rows,
    gap_to_narrow,
)
from fairdash.metrics.base import Detail, Metric, Need, Question, Result
from fairdash.metrics.context import Context, once
from fairdash.metrics.further_keys import FurtherKey
from fairdash.metrics.reproducing import Portion
from fairdash.plan.wording import words
from fairdash.repair.rows import Rows
from fairdash.stats.alternatives.gains import Disparity, HeldOutTest
from fairdash.stats.alternatives.splits import Split, split_people
from fairdash.stats.individuals.gap_parts import proxy_auc

if TYPE_CHECKING:
    from fairdash.repair.search import Candidate, Trainer

KEY, CANDIDATES, REMEDY_POINTS = "alternative_gain", "alternative_candidates", "alternative_remedies"
AUDITED, WINNER, CANDIDATE = "audited", "winner", "candidate"
_SHARES = (0.4, 0.3, 0.3)
_MOST_PEOPLE = 100_000
_MOST_DROPPABLE = 12
_MOST_ROWS_REPAIRED = 12_000
_READS = ("decision", "outcome", "features")


class SearchParts(NamedTuple):
    train: Split
    choose: Split
    confirm: Split


@dataclass(frozen=True, eq=False)
class _Found:
    candidates: list[Candidate]
    """The winner first."""
    test: HeldOutTest


@once(*_READS)
def search_parts(context: Context) -> SearchParts:
    data, features = context.data, context.data.features
    favourable, merited = as_favourable(data, data.decision), as_favourable(data, data.outcome)
    groups = [data.attribute(name).codes for name in sorted(data.plan.protected)]
    decided = np.flatnonzero(favourable >= 0)
    shares = [share * min(1, _MOST_PEOPLE / max(len(decided), 1)) for share in _SHARES]
    columns = [*features.numeric.T, *features.codes.T, favourable, merited, *groups]
    return SearchParts(*split_people(decided, columns, data.design, shares, data.plan.seed))


@once(*_READS)
def _trainer(context: Context) -> Trainer:
    from fairdash.repair.search import Trainer

    return Trainer(context.data, search_parts(context).train)


def _droppable(data: Dataset, attribute: Attribute, disparity: Disparity, part: Split) -> list[str]:
    """Of many features, those that best tell the two groups apart."""
    features = data.features
    if len(features.names) <= _MOST_DROPPABLE:
        return list(features.names)
    rows = part.rows[np.isin(attribute.codes[part.rows], disparity)]
    columns = np.column_stack([features.numeric[rows], features.codes[rows]]).T
    strengths = np.array([proxy_auc(column, attribute.codes[rows] == disparity.group) for column in columns])
    return [features.names[index] for index in np.argsort(-strengths, kind="stable")[:_MOST_DROPPABLE]]


@once(*_READS)
def _found(context: Context, name: str, tolerance: float) -> _Found:
    from fairdash.repair.search import search, towards_favourable

    data, parts, trainer, attribute = (
        context.data,
        search_parts(context),
        _trainer(context),
        context.data.attribute(name),
    )
    disparity = gap_to_narrow(data, attribute, parts.train.joined(parts.choose))
    candidates = search(
        trainer,
        data,
        parts.choose.rows,
        decided_people(data, attribute, parts.choose),
        disparity=disparity,
        droppable=_droppable(data, attribute, disparity, parts.train),
        tolerance=tolerance,
        progress=context.progress,
    )
    people = decided_people(data, attribute, parts.confirm)
    scores = towards_favourable(data, trainer.scores(candidates[0], parts.confirm.rows))
    return _Found(candidates, HeldOutTest(people, people.select_as_many(scores), disparity))


def _searches(context: Context) -> dict[str, _Found | str]:
    """Each attribute's search, or why it has none."""
    _trainer(context)
    found: dict[str, _Found | str] = {}
    for part, name in context.in_turn(context.plan.protected):
        try:
            found[name] = _found(part, name, context.plan.repair.accuracy_tolerance)
        except UndefinedError as reason:
            found[name] = str(reason)
    return found


def _points(
    table: str, attribute: Attribute, test: HeldOutTest, systems: Mapping[tuple[str, str], FloatArray]
) -> Detail:
    """Every group's impact ratio and the accuracy, on the held-out people, under each kind and name of system."""
    people, benchmark = test.people, test.disparity.benchmark
    groups = list(filter(test.can_judge, test.gains))
    accuracies = [people.accuracy(chance).after for chance in systems.values()]
    columns = {
        "kind": [kind for kind, _ in systems for _ in groups],
        "system": [name for _, name in systems for _ in groups],
        "group": [attribute.labels[group] for _ in systems for group in groups],
        "impact_ratio": [ratio for chance in systems.values() for ratio in people.ratios(chance, benchmark)[groups]],
        "accuracy": np.repeat(accuracies, len(groups)),
    }
    return Detail(table, attribute.name, columns)


def _describe(data: Dataset, candidate: Candidate) -> str:
    dropped = [words(data.plan).column(name) for name in data.plan.features if name in candidate.dropped]
    return f"{f'Without {join_words(dropped)}' if dropped else 'Every feature'}; trees of depth {candidate.depth}"


def _alternative_gain(context: Context) -> Iterator[Result | Detail]:
    from fairdash.repair.search import towards_favourable

    data, searches, held_out = context.data, _searches(context), search_parts(context).confirm.rows
    tests = {
        name: found if isinstance(found, str) else Tested(found.test, {"candidates": len(found.candidates)})
        for name, found in searches.items()
    }
    yield from gain_rows(KEY, data, tests)
    for name, found in searches.items():
        if isinstance(found, str):
            continue
        people = found.test.people
        systems = {(AUDITED, "The audited system"): people.favourable}
        for place, candidate in enumerate(found.candidates):
            scores = towards_favourable(data, _trainer(context).scores(candidate, held_out))
            systems[CANDIDATE if place else WINNER, _describe(data, candidate)] = people.select_as_many(scores)
        yield _points(CANDIDATES, data.attribute(name), found.test, systems)


@once(*_READS)
def _remedy_scores(context: Context, name: str, threshold: float) -> dict[str, FloatArray]:
    """Each remedy's scores for the held-out people, from the search's own training rows."""
    from fairdash.repair.learner import learner_for
    from fairdash.repair.remedies import try_remedies

    data, parts, attribute, seed = context.data, search_parts(context), context.data.attribute(name), context.plan.seed
    assert data.outcome is not None
    rows = np.repeat(parts.train.rows, parts.train.counts)
    rows = rows[(attribute.codes[rows] >= 0) & (data.outcome[rows] >= 0)]
    everyone = Rows.of(data.features, attribute.codes == attribute.reference, data.outcome == 1)
    train, test = everyone.take(rows[:: len(rows) // _MOST_ROWS_REPAIRED + 1]), everyone.take(parts.confirm.rows)
    train.require_enough()
    fold = try_remedies(train, test, learner_for(seed=seed), threshold, seed, context.progress, curve_shares=())
    return {remedy: performance.scores for remedy, performance in fold.remedies.items()}


def _remedies_beside(context: Context) -> Iterator[Detail]:
    """They cannot win, as most of them use a person's group when deciding."""
    from fairdash.metrics.alternatives.remedies import REMEDIES
    from fairdash.repair.search import towards_favourable

    tests = {name: found.test for name, found in _searches(context).items() if not isinstance(found, str)}
    for part, (name, test) in context.in_turn(list(tests.items())):
        scores = _remedy_scores(part, name, context.plan.repair.threshold)
        systems = {
            (remedy, title): test.people.select_as_many(towards_favourable(context.data, scores[remedy]))
            for remedy, title in REMEDIES.items()
            if remedy != "baseline"
        }
        yield _points(REMEDY_POINTS, context.data.attribute(name), test, systems)


def winning_model(context: Context, attribute: str) -> bytes:
    """The winner as an XGBoost JSON file, with the cutoff at which it was tested."""
    trainer, found = _trainer(context), _found(context, attribute, context.plan.repair.accuracy_tolerance)
    scores = trainer.scores(found.candidates[0], search_parts(context).confirm.rows)
    positive = found.test.chance if context.plan.positive_is == "favourable" else 1 - found.test.chance
    last_selected = np.argmin(np.where(positive > 1e-9, scores, np.inf))
    return trainer.model_file(found.candidates[0], float(scores[last_selected]), float(positive[last_selected]))


FURTHER_KEYS = (*GAIN_KEYS, FurtherKey("candidates", "How many models the search tried"))

METRICS: tuple[Metric, ...] = (
    Metric(
        key=KEY,
        title="Search for a less discriminatory alternative",
        explanation="The gain in a group's impact ratio under the best model that a search found, on people kept out "
        "of the search. The model never sees a protected attribute, and selects as many people as the audited system.",
        source="Black, Koepke, Kim, Barocas and Hsu, “Less Discriminatory Algorithms”",
        question=Question.ALTERNATIVES,
        needs=(Need.DECISION, Need.OUTCOME, Need.BOTH_SIDES, Need.FEATURES, Need.ROWS),
        better="lower",
        unit="ratio",
        compute=_alternative_gain,
        refine=_remedies_beside,
        honours=("cluster", "weight"),
        fitted=Portion(),
        pace="on request",
    ),
)

"""A new key of the plan cannot stay out of the common checks unnoticed."""

from typing import get_args

from fairdash import Plan
from fairdash.plan.section import PlanSection
from tests.common.studies import DIRECTIONS, build, features

_READING = "settles how cells are read, before any feature sees them"
_ONE_MEASURE = "is read by one measure that is computed on request or needs a further input"
_NO_FIGURE = "changes how the result is presented, and no figure"
WITHOUT_A_RECIPE = {
    _READING: [
        "file",
        "join.read",
        "join.on_in_file",
        "stack.read",
        "attributes.answers",
        "confirmed",
        *(f"{role}.{key}" for role in ("decision", "outcome") for key in ("negative", "names", "blank")),
    ],
    _ONE_MEASURE: ["model", "hfm", "repair", "file_review", "strategic", "survey", "segments.also"],
    _NO_FIGURE: ["report", "wording.outcome", "wording.no_outcome", "local_law_144"],
    "has a value in every plan": ["format", "seed", "min_group_size"],
    "is another way to make a column, which later steps cannot tell from the recipe's": [
        "columns",
        "filter",
        "attributes.estimate",
    ],
    "is read by the same code as the decision's or the score's own": ["other_outcomes", "other_scores", "stages"],
    "only chooses the figures that a limit is read against": ["limits.group", "limits.scope"],
    "matters only to measures of several classes": ["decision.multiclass", "outcome.multiclass"],
    "leaves no rate of the whole file, which these checks read": ["sample", "segments.same_people"],
    "is always refused": ["decision.kind", "outcome.counts"],
    "chooses between two estimators, which every later step reads alike": ["attributes.place"],
    "only widens an interval": ["attributes.population_is_sample"],
}
"""By the reason. A section's name stands for those of its keys that no recipe sets."""


def _sections(annotation):
    if isinstance(annotation, type) and issubclass(annotation, PlanSection):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections(inner)]


def _keys():
    """Each key at the top level or, for a section, each key within it."""
    for name, field in Plan.model_fields.items():
        inner = [key for section in _sections(field.annotation) for key in section.model_fields]
        yield from (f"{name}.{key}" for key in inner) if inner else [name]


def _keys_set(plan):
    for name in plan.model_fields_set:
        yield name
        value = getattr(plan, name)
        for entry in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else [value]:
            yield from (f"{name}.{key}" for key in getattr(entry, "model_fields_set", ()))


def test_every_key_has_a_recipe_or_a_reason():
    plans = [Plan(**build([name], direction).plan) for name in features() for direction in DIRECTIONS]
    covered = {key for plan in plans for key in _keys_set(plan)}
    excused = {key for keys in WITHOUT_A_RECIPE.values() for key in keys}
    assert [key for key in _keys() if key not in covered and excused.isdisjoint([key, key.partition(".")[0]])] == []
    assert excused <= {*_keys(), *Plan.model_fields}

"""Who could have been selected, lined up with the groups of those who were."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from fairdash.arrays import FloatArray
from fairdash.data.checking.totals import TOTAL_WORDS
from fairdash.data.columns.values import match_key, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.roles.attributes import Attribute
from fairdash.data.roles.sample import sample_sizes
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import AttributeSettings

# Groups that overlap, or were rounded, can add up to a little more than their total.
_NEARLY_ALL = 0.8


@dataclass(frozen=True, eq=False)
class Population:
    attribute: Attribute
    labels: tuple[str, ...]
    """The attribute's groups, then those of the population that nobody in the file belongs to."""
    sizes: FloatArray
    """Counts or shares, as given. NaN for a group of the file that the population does not list."""
    is_sample: bool
    totals: tuple[str, ...] = ()
    """Entries that add up the others, and so are no group."""

    @property
    def unlisted(self) -> list[str]:
        """Groups that are in the file and not in the population."""
        groups = zip(self.attribute.labels, self.attribute.sizes, self.sizes, strict=False)
        return [label for label, selected, size in groups if selected and np.isnan(size)]

    @property
    def never_selected(self) -> tuple[str, ...]:
        return self.labels[len(self.attribute.labels) :]


def read_populations(data: Dataset, outcome: int | None = None) -> list[Population]:
    """A random sample within the file can also give those of its people who had one outcome."""
    settings = data.plan.attributes
    if data.plan.sample and not data.is_part:
        settings = {
            name: data.plan.attribute_settings(name).model_copy(
                update={"population": sizes, "population_is_sample": True, "answers": tuple(sizes)}
            )
            for name, sizes in sample_sizes(data, outcome).items()
        }
    return [
        _lined_up(attribute, settings[attribute.name], data.table.detected.decimal)
        for attribute in data.attributes
        if attribute.name in settings and settings[attribute.name].population
    ]


def _lined_up(attribute: Attribute, settings: AttributeSettings, decimal: str | None) -> Population:
    def key(text: str) -> str:
        return match_key(text, decimal)

    label_of = {key(value): name for value, name in settings.names.items()}
    for label, texts in zip(attribute.labels, attribute.spellings, strict=False):
        label_of |= dict.fromkeys(map(key, texts), label)
    label_of |= {key(label): label for label in attribute.labels}
    unknown = set(map(key, settings.unknown))
    given: dict[str, float] = {}
    for group, size in settings.population.items():
        if key(group) not in unknown:
            label = label_of.get(key(group), group)
            given[label] = given.get(label, 0) + size
    absent = [label for label, size in given.items() if size and label not in attribute.labels]
    totals = tuple(label for label in absent if _is_total(label, given, attribute.name, settings))
    absent = [label for label in absent if label not in totals]
    labels = (*attribute.labels, *absent)
    sizes = np.array([given.get(label, np.nan) for label in labels])
    population = Population(attribute, labels, sizes, settings.population_is_sample, totals)
    _check(population)
    return population


def _is_total(label: str, given: dict[str, float], name: str, settings: AttributeSettings) -> bool:
    """Of an entry that nobody in the file belongs to. A real group of half the population has the same size."""
    if match_key(label) in map(match_key, settings.answers):
        return False
    others = [size for other, size in given.items() if other != label and match_key(other) not in TOTAL_WORDS]
    has_total_word = not TOTAL_WORDS.isdisjoint(re.findall(r"\w+", label.casefold()))
    if match_key(label) in TOTAL_WORDS or (has_total_word and given[label] >= _NEARLY_ALL * sum(others)):
        return True
    if np.count_nonzero(others) >= 2 and math.isclose(given[label], sum(others)):
        raise InputError(
            f"In the population of “{name}”, “{label}” equals the sum of the other groups, and nobody in the file "
            "belongs to it. If it is a total, remove it. If it is a group, list it under the attribute's “answers”."
        )
    return False


def _check(population: Population) -> None:
    attribute, sizes = population.attribute, population.sizes
    about = f"The population of “{attribute.name}”"
    if population.unlisted and population.never_selected:
        raise InputError(
            f"{about} lists {quote_some(population.never_selected)}, which the file does not hold, and leaves out "
            f"{quote_some(population.unlisted)}, which it does. Spell each group as the file does, and give 0 for one "
            "that the population really lacks."
        )
    if np.isinf(sizes).any():
        raise InputError(f"{about} must hold finite numbers.")
    if not sizes[attribute.reference] > 0:
        raise InputError(
            f"{about} has nobody in the reference group, “{attribute.labels[attribute.reference]}”. "
            "Give its size, or choose another reference."
        )
    if np.count_nonzero(sizes > 0) < 2:
        raise InputError(f"{about} needs the sizes of at least two groups.")
    if population.is_sample and (sizes % 1 > 0).any():
        raise InputError(f"{about} is a sample, so it needs whole numbers of people: shares do not say how sure it is.")


def population_in(table: Table) -> dict[str, float]:
    """A population from a file with a column of groups and a column of counts or shares."""
    if len(table.columns) != 2:
        raise InputError(
            f"A population file needs two columns, the group and then its count or share. This one has "
            f"{len(table.columns):,}."
        )
    groups, sizes = table.levels(table.columns[0]), table.numbers(table.columns[1]).values
    population: dict[str, float] = {}
    for row, (code, size) in enumerate(zip(groups.codes, sizes.tolist(), strict=True)):
        if not groups.labels[code] or not 0 <= size < np.inf:
            raise InputError(f"The population file needs a group and a number of 0 or more on {table.place(row)}.")
        population[groups.labels[code]] = population.get(groups.labels[code], 0) + size
    return population

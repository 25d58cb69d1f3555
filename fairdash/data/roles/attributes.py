"""Protected attributes as groups: categories, bands of a number, and intersections."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdash.arrays import FloatArray, IntArray
from fairdash.data.capacity import MAX_GROUPS, MAX_INTERSECTION_CELLS
from fairdash.data.columns.bands import band_labels
from fairdash.data.columns.column import MOST_NUMBERS_READ_AS_CODES, TypedColumn, read_column, unknown_marks
from fairdash.data.columns.non_answers import non_answers_among, not_genders_among
from fairdash.data.columns.values import Categories, TextColumn, categorise, match_key, people_by_code, quote_some
from fairdash.data.estimated.membership import Membership
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import CROSS
from fairdash.plan import AttributeSettings, Plan

MANY_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Attribute:
    """Who is in which group. Categories come largest first, bands in order; a band or cell may be empty."""

    name: str
    labels: tuple[str, ...]
    codes: IntArray
    """Each row's position in `labels`, or -1 where it is unknown."""
    sizes: IntArray
    reference: int
    spellings: tuple[tuple[str, ...], ...] = ()
    """For categories, the file's own texts behind each label, commonest first."""
    numbers: FloatArray | None = None
    """For a numeric attribute, each row's number, NaN where it is unknown."""
    edges: tuple[float, ...] = ()
    parts: tuple[str, ...] = ()
    """For an intersection, the attributes crossed. Its labels run through their product, the last fastest."""
    membership: Membership | None = None
    """Where groups are estimated, each row's probability of each. Rows whose code is -1 are not used."""
    non_answers: tuple[int, ...] = ()
    """Positions in `labels` of groups that look like no answer. They lead no finding and are no benchmark."""

    def largest(self, sizes: IntArray, most: int) -> IntArray:
        """The reference and the largest other groups that have anyone, in the attribute's order."""
        ranked = np.lexsort((-sizes, np.arange(len(sizes)) != self.reference))
        return np.sort(ranked[sizes[ranked] > 0][:most])


def is_numeric_attribute(table: Table, plan: Plan, name: str) -> bool:
    settings = plan.attribute_settings(name)
    if settings.kind or settings.bands:
        return settings.kind != "categorical"
    if name in plan.categorical or len(table.distinct_texts(name)[1]) <= MOST_NUMBERS_READ_AS_CODES:
        return False
    column = read_column(table, plan, name)
    if column.kind != "number":
        return False
    spans = column.spans
    return len(pd.unique(spans.low[spans.low == spans.high])) > MOST_NUMBERS_READ_AS_CODES


def read_attribute(table: Table, plan: Plan, name: str, rows: IntArray, counts: IntArray | None) -> Attribute:
    settings = plan.attribute_settings(name)
    unknown = unknown_marks(plan, name)
    if is_numeric_attribute(table, plan, name):
        return _banded(read_column(table, plan, name), rows, settings, counts)
    column = TextColumn.read(table, name, rows)
    groups = categorise(column, counts, unknown=unknown, names=settings.names)
    if len(groups.labels) > MAX_GROUPS:
        raise InputError(
            f"“{name}” has {len(groups.labels):,} different values, and an attribute can have {MAX_GROUPS:,} groups "
            "at most. If it holds numbers, mark it as numeric; if it identifies people, it is not an attribute."
        )
    _require_two_groups(name, groups.labels, groups.sizes)
    non_answers = _non_answers(groups, settings)
    if non_answers and plan.local_law_144 and name in (plan.local_law_144.sex, plan.local_law_144.race):
        # The law's categories are fixed, and it counts everyone outside them as unknown.
        unknown += tuple(text for code in non_answers for text in groups.spellings[code])
        groups, non_answers = categorise(column, counts, unknown=unknown, names=settings.names), ()
    reference = _largest_answer(groups.sizes, non_answers)
    if settings.reference is not None:
        wanted = column.key(settings.reference)
        by_key = {
            match_key(text, column.decimal): code for code, texts in enumerate(groups.spellings) for text in texts
        }
        by_key |= {match_key(label, column.decimal): code for code, label in enumerate(groups.labels)}
        if wanted not in by_key:
            raise no_such_reference(name, settings.reference, groups.labels)
        reference = by_key[wanted]
    return Attribute(
        name, groups.labels, groups.codes, groups.sizes, reference, spellings=groups.spellings, non_answers=non_answers
    )


def _non_answers(groups: Categories, settings: AttributeSettings) -> tuple[int, ...]:
    """None that the auditor vouches for, and none at all unless two groups remain to be compared."""
    found = non_answers_among(groups.labels)
    found = [code for code in found if not _is_vouched_for([groups.labels[code], *groups.spellings[code]], settings)]
    return tuple(found) if len(groups.labels) - len(found) >= 2 else ()


def _is_vouched_for(texts: Sequence[str], settings: AttributeSettings) -> bool:
    vouched = [*settings.answers, *settings.population, *filter(None, [settings.reference])]
    return bool(set(map(match_key, texts)) & set(map(match_key, vouched)))


def _largest_answer(sizes: IntArray, non_answers: Sequence[int]) -> int:
    return int(np.where(np.isin(np.arange(len(sizes)), non_answers), -1, sizes).argmax())


def with_shared_non_answers(attributes: Mapping[str, Attribute], plan: Plan) -> dict[str, Attribute]:
    """A value that is no gender, and that mostly the same people have for another attribute, is no answer to either."""
    shared: dict[str, set[int]] = {name: set() for name in attributes}
    for first, second in itertools.permutations(attributes.values(), 2):
        for code in not_genders_among(first.labels):
            if (label := first.labels[code]) in second.labels:
                other_code = second.labels.index(label)
                if np.mean(second.codes[first.codes == code] == other_code) > 0.5:
                    shared[first.name].add(code)
                    shared[second.name].add(other_code)
    marked = dict(attributes)
    for name, attribute in attributes.items():
        settings = plan.attribute_settings(name)
        codes = {code for code in shared[name] if not _is_vouched_for([attribute.labels[code]], settings)}
        found = tuple(sorted(codes | set(attribute.non_answers)))
        if codes and len(attribute.labels) - len(found) >= 2:
            reference = attribute.reference if settings.reference else _largest_answer(attribute.sizes, found)
            marked[name] = replace(attribute, non_answers=found, reference=reference)
    return marked


def _quartile_edges(numbers: FloatArray, counts: IntArray | None) -> tuple[float, ...]:
    """Band edges that split as the usual quartiles do, each moved up to a number that occurs."""
    known = ~np.isnan(numbers)
    values, inverse = np.unique(numbers[known], return_inverse=True)
    people_up_to = np.cumsum(np.bincount(inverse, None if counts is None else counts[known]))
    ranks = np.ceil((people_up_to[-1] - 1) * np.array([0.25, 0.5, 0.75]))
    edges = np.unique(values[np.searchsorted(people_up_to, ranks, side="right")])
    # Where three quarters share the lowest value, the next one up is the only place to split.
    return tuple(edges[edges > values[0]].tolist() or values[1:2].tolist())


def _banded(column: TypedColumn, rows: IntArray, settings: AttributeSettings, counts: IntArray | None) -> Attribute:
    name, spans = column.name, column.spans.take(rows)
    numbers = spans.typical
    if np.isnan(numbers).all():
        raise InputError(f"“{name}” is marked as numeric, but holds no numbers. Treat it as categories instead.")
    edges = column.on_its_scale(settings.bands) or _quartile_edges(numbers, counts)
    if not edges:
        raise InputError(f"“{name}” has only one group: everyone has the same number. A comparison needs two.")
    if len(edges) >= MAX_GROUPS:
        raise InputError(f"“{name}” has {len(edges) + 1:,} bands, and can have {MAX_GROUPS:,} at most.")
    labels = band_labels(settings.bands or edges)
    codes = spans.bands(edges)
    numbers = np.where(codes < 0, np.nan, numbers)
    sizes = people_by_code(codes, len(labels), counts)
    _require_two_groups(name, labels, sizes)
    # Quartiles are all of a size, so the largest would be an arbitrary one.
    reference = int(sizes.argmax() if settings.bands else np.flatnonzero(sizes)[0])
    if settings.reference is not None:
        if match_key(settings.reference) not in labels:
            raise no_such_reference(name, settings.reference, labels)
        reference = labels.index(match_key(settings.reference))
        if not sizes[reference]:
            raise InputError(f"Nobody is in “{labels[reference]}”, so it cannot be the reference group of “{name}”.")
    return Attribute(name, labels, codes, sizes, reference, numbers=numbers, edges=tuple(edges))


def _require_two_groups(name: str, labels: Sequence[str], sizes: IntArray) -> None:
    present = [label for label, size in zip(labels, sizes, strict=True) if size]
    if len(present) < 2:
        found = f"only one group, {quote_some(present)}," if present else "no known group"
        raise InputError(f"“{name}” has {found} among the rows audited. A comparison needs at least two groups.")


def no_such_reference(name: str, reference: str, labels: Sequence[str]) -> InputError:
    return InputError(f"The reference group “{reference}” is not a group of “{name}”: it has {quote_some(labels)}.")


def intersect(parts: Sequence[Attribute], plan: Plan, counts: IntArray | None) -> Attribute:
    """Cross attributes. The reference is the cell of their references if any was chosen, else the largest."""
    name = CROSS.join(part.name for part in parts)
    shape = [len(part.labels) for part in parts]
    if math.prod(shape) > MAX_INTERSECTION_CELLS:
        raise InputError(
            f"“{name}” would have {math.prod(shape):,} cells, and an intersection can have "
            f"{MAX_INTERSECTION_CELLS:,} at most. Merge some groups, or cross fewer attributes."
        )
    labels = tuple(CROSS.join(cell) for cell in itertools.product(*(part.labels for part in parts)))
    if name in plan.protected or len(set(labels)) < len(labels):
        raise InputError(f"The sign × in a column or group name makes “{name}” ambiguous. Rename it.")
    codes = parts[0].codes
    for part in parts[1:]:
        codes = np.where((codes < 0) | (part.codes < 0), -1, codes * len(part.labels) + part.codes)
    sizes = people_by_code(codes, len(labels), counts)
    reference = int(np.ravel_multi_index([part.reference for part in parts], shape))
    chosen = any(plan.attribute_settings(part.name).reference for part in parts)
    cells = itertools.product(*([code in part.non_answers for code in range(len(part.labels))] for part in parts))
    non_answers = tuple(code for code, cell in enumerate(cells) if any(cell))
    if not np.delete(sizes, non_answers).any():
        non_answers = ()
    if not chosen or not sizes[reference]:
        reference = _largest_answer(sizes, non_answers)
    names = tuple(part.name for part in parts)
    return Attribute(name, labels, codes, sizes, reference, parts=names, non_answers=non_answers)

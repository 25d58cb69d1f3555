"""Withholding from recomputed figures what a saved publication withholds, so that the two can be compared."""

from collections.abc import Iterator
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.data.summary import Grouping
from fairdash.export.publication.suppression import NOT_PUBLISHED, suppress, with_sizes_withheld
from fairdash.export.verification.discrepancies import agree
from fairdash.metrics.base import Detail, Result
from fairdash.metrics.withholding import Withholding, is_withheld


def as_it_was_published(saved: Audit, fresh: Audit) -> Audit:
    withheld = saved.withheld
    assert withheld is not None
    if withheld.agreed is not None:
        return _published_again(fresh, withheld, is_partial=withheld.is_extract or saved.format < fresh.format)
    # Release 2 had a rule of its own, so its choice of cells is taken as it stands.
    tables = {table.key: table for table in fresh.details}
    groupings = [_with_stand_ins(saved, one) for one in fresh.input.groupings if one.name not in withheld.attributes]
    return replace(
        fresh,
        input=replace(fresh.input, groupings=tuple(groupings)),
        results=tuple(_blanked(saved.with_supporting(), fresh.with_supporting())),
        supporting=(),
        details=tuple(_kept_rows(table, tables[table.key]) for table in saved.details if table.key in tables),
        withheld=withheld,
    )


def _published_again(fresh: Audit, withheld: Withholding, *, is_partial: bool) -> Audit:
    measures = withheld.measures or ()
    fresh = replace(fresh, head_counts=fresh.head_counts if withheld.knows_overlaps else None)
    if is_partial:
        fresh = replace(fresh, supporting=tuple(row for row in fresh.supporting if row.metric in measures))
    again = suppress(fresh, withheld.below).audit
    if is_partial:
        unpublished = {key: NOT_PUBLISHED for key in measures if key not in again.computed}
        again = replace(again, skipped={**again.skipped, **unpublished})
    assert again.withheld is not None
    if is_partial or not set(measures) <= set(fresh.computed):
        # What the full audit found rests on figures that are not here to be taken again.
        as_saved = replace(withheld, groups=again.withheld.groups, attributes=again.withheld.attributes)
        return replace(again, withheld=as_saved)
    return again


def _with_stand_ins(saved: Audit, fresh: Grouping) -> Grouping:
    published = next((one for one in saved.input.groupings if one.name == fresh.name), fresh)
    if saved.withheld is None or sorted(published.groups) != sorted(fresh.groups):
        return fresh
    return with_sizes_withheld(fresh, published.groups, saved.withheld.groups.get(fresh.name, ()))


def _blanked(saved: Audit, fresh: Audit) -> Iterator[Result]:
    """A blank stays blank, and whatever else a row holds is recomputed."""
    for row in saved.results:
        again = fresh.find(*row.key)
        known = again.extra if again else {}
        extra = {name: None if value is None else known.get(name) for name, value in row.extra.items()}
        if is_withheld(row):
            n = again.n if again and row.n is not None else None
            yield replace(row, value=None, low=None, high=None, p=None, n=n, note="-", extra=extra | {"withheld": True})
        elif again:
            yield replace(again, extra=extra)
    labels = {(one.name, group) for one in saved.input.groupings for group in one.groups}
    yield from (row for row in fresh.results if (row.attribute, row.group) in labels and not saved.find(*row.key))


def _kept_rows(saved: Detail, fresh: Detail) -> Detail:
    """The rows of the saved table that the recomputed one has, wherever they stand in it."""
    names = [name for name in saved.columns if name in fresh.columns]
    due = list(zip(*(fresh.columns[name] for name in names), strict=True))
    rows = zip(*(saved.columns[name] for name in names), strict=True)
    kept = [row for row in rows if any(all(map(agree, row, other)) for other in due)]
    return replace(saved, columns={name: [row[at] for row in kept] for at, name in enumerate(names)})

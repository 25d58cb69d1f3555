"""The files that a plan names besides the first, each read once."""

from __future__ import annotations

from fairdash.data.history import FurtherFile
from fairdash.data.reading import read_table
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import Plan
from fairdash.plan.model import named_file, upload_name
from fairdash.plan.preparation import Join, Stack


def files_named(plan: Plan) -> list[str]:
    """The files that a plan stacks, joins or estimates groups by, as it names them."""
    tables = [file for settings in plan.attributes.values() if settings.estimate for file in settings.estimate.files()]
    return list(dict.fromkeys([*(stack.file for stack in plan.stack), *(join.file for join in plan.join), *tables]))


def further_table(first: Table, plan: Plan, entry: Stack | Join) -> Table:
    """The very same table for as long as the file's content and its settings are unchanged."""
    content = named_file(plan, entry.file, "joined" if isinstance(entry, Join) else "stacked")
    held = first.further_files.get((entry.file, entry.read))
    if held is None or held.content != content:
        try:
            held = FurtherFile(content, read_table(content, upload_name(entry.file), entry.read))
        except InputError as error:
            raise InputError(f"“{entry.file}” cannot be read. {error}") from None
        if isinstance(entry, Stack):
            _share_decimal_mark(first, held.table)
        first.further_files[entry.file, entry.read] = held
    return held.table


def _share_decimal_mark(first: Table, stacked: Table) -> None:
    """A file that shows no mark of its own takes the first file's, if the two were saved in the same way."""
    if stacked.detected.decimal is None and stacked.detected.delimiter == first.detected.delimiter:
        stacked.detected = stacked.detected.model_copy(update={"decimal": first.detected.decimal})


def release_unused(first: Table, plan: Plan) -> None:
    wanted = {(stack.file, stack.read) for stack in plan.stack} | {(join.file, join.read) for join in plan.join}
    for key in set(first.further_files) - wanted:
        first.further_files.pop(key, None)

"""Recomputing a saved result from its file, and saying exactly what differs and what is absent."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table
from fairdash.engine.batch import Watcher
from fairdash.engine.workspace import Upload
from fairdash.errors import UndefinedError
from fairdash.export.verification.discrepancies import ABSENT, Difference, Discrepancies, differing
from fairdash.export.verification.figures import (
    Claimed,
    compare_head_counts,
    compare_rows,
    table_differences,
    table_name,
)
from fairdash.export.verification.files import compare_files, compare_versions
from fairdash.export.verification.publications import as_it_was_published
from fairdash.export.verification.recomputing import (
    Recomputed,
    as_it_was_set_up,
    measures_claimed,
    needing_the_system,
    recompute,
)
from fairdash.export.verification.words import word_differences
from fairdash.formatting import join_words, plural
from fairdash.metrics.alternatives.systems import FORMAT_1_TABLE, figures_of_format_1
from fairdash.metrics.base import SYSTEM, Metric, Need, Result
from fairdash.metrics.context import Context
from fairdash.metrics.registry import METRICS
from fairdash.models.base import System
from fairdash.models.loading import system_from_bytes, system_from_probe
from fairdash.plan.model import with_uploads
from fairdash.saved_words import NOT_CHECKED

_WORDS = f"Its sentences are another version's, and are kept {NOT_CHECKED}. Pages and exports draw their own."
_MOST_LISTED = 20


@dataclass(frozen=True)
class Verification:
    stands: bool
    """The files are the same and every exact figure was reproduced. Whatever is absent or unconfirmed is named."""
    summary: tuple[str, ...]
    """The verdict, then what was found of the files, the figures, what is absent and the versions."""
    differences: tuple[Difference, ...]

    @property
    def sentences(self) -> list[str]:
        """The summary, then the first differences one by one."""
        listed = [f"{d.figure}: saved {d.saved}, recomputed {d.recomputed}." for d in self.differences[:_MOST_LISTED]]
        unlisted = len(self.differences) - len(listed)
        return [*self.summary, *listed, *([f"And {plural(unlisted, 'more difference')}."] if unlisted else [])]


def verify(saved: Audit, context: Context, watcher: Watcher | None = None) -> Verification:
    """Recompute the saved measures from a context that was prepared with the saved plan."""
    words_are_set_aside = bool(saved.saved_words and saved.saved_words.are_set_aside)
    saved = saved.saved_words.restored(saved) if saved.saved_words else saved
    context = as_it_was_set_up(saved, context)
    again = recompute(saved, context, watcher)
    unchecked = {
        key: again.audit.skipped.get(key, "This version of fairdash has no such measure.")
        for key in measures_claimed(saved)
        if key not in again.audit.computed
    }
    if saved.withheld:
        again = replace(again, audit=as_it_was_published(saved, replace(again.audit, plan=saved.plan)))
    fresh, found = again.audit, Discrepancies()
    claimed = Claimed(saved, fresh, context)
    compared = _compare_figures(saved, again, unchecked, claimed, found)
    compare_head_counts(saved, fresh, claimed, found)
    _compare_tables(saved, again, unchecked, claimed, found)
    same_files, of_files = compare_files(saved, fresh)
    # Findings cannot safely be drawn from figures that contradict one another.
    words = [] if claimed.is_earlier or found.differences else word_differences(saved, fresh)
    must_match_in_words = not (words_are_set_aside or found.unconfirmed)
    differences = found.differences + (words if must_match_in_words else [])
    doubtful = [*_titles(unchecked), *(title for titles in found.unconfirmed.values() for title in titles)]
    named = f"Not confirmed: {_listed(dict.fromkeys(doubtful))}."
    if differences or not same_files:
        stands, verdict = False, "The result does not stand as saved."
    elif unchecked or not all(excuse.is_slight for excuse in found.unconfirmed):
        stands, verdict = False, f"The result could be checked only in part. {named}"
    elif doubtful:
        stands, verdict = True, f"The figures stand, apart from fitted ones whose method has changed. {named} {_WORDS}"
    elif claimed.is_earlier or words:
        stands, verdict = True, f"The figures stand. {_WORDS}"
    else:
        stands, verdict = True, "The result stands."
    summary = (
        verdict,
        *of_files,
        *_of_figures(compared, len(differences), found, unchecked),
        *(f"Open question about the data: {question.text}" for question in fresh.input.questions),
        *_absences(saved, fresh, context, found),
        compare_versions(saved, fresh),
    )
    return Verification(stands, summary, tuple(differences))


def verify_upload(
    saved: Audit,
    data: Upload,
    system: Upload | System | None,
    watcher: Watcher | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Verification:
    """Verify from files held in memory, with any further ones by name. No path that the saved plan names is opened."""
    plan = with_uploads(saved.plan, files or {})
    dataset = prepare(read_table(data.content, data.name, plan.file), plan)
    if not saved.input.system and not needing_the_system(measures_claimed(saved)):
        return verify(saved, Context(dataset), watcher)
    if not isinstance(system, Upload):
        return verify(saved, Context(dataset, system), watcher)
    load = system_from_probe if plan.model.probe else system_from_bytes
    with closing(load(system.content, system.name)) as loaded:
        return verify(saved, Context(dataset, loaded), watcher)


def _compare_figures(
    saved: Audit, again: Recomputed, unchecked: Collection[str], claimed: Claimed, found: Discrepancies
) -> int:
    """Record how the figures differ, and count those compared."""
    rows: dict[str, list[Result]] = defaultdict(list)
    # A format 1 result's supporting figures were not saved with it, but rebuilt from its counts.
    supporting = saved.supporting if saved.format > 1 else ()
    for row in (*saved.results, *supporting, *figures_of_format_1(saved.details)):
        rows[row.metric].append(row)
    due = {*saved.computed}
    if not claimed.is_earlier:
        due |= {row.metric for row in again.audit.supporting} - set(saved.unfinished)
    everything, compared = again.audit.with_supporting(), 0
    for metric in METRICS:
        own, fresh = rows.pop(metric.key, []), everything.select(metric.key, scope=...)
        if metric.key in unchecked or not (own or metric.key in due):
            continue
        if saved.format == 1 and metric.key not in saved.computed:
            fresh = [row for row in fresh if SYSTEM in (row.scope or {})]
        nearest = _nearest_step(metric, own, again.steps.get(metric.key) or [fresh], claimed)
        compare_rows(metric, own, nearest, claimed, found)
        compared += len(own)
    invented = [row for key, some in rows.items() if key not in unchecked for row in some]
    found.differences += [differing(f"{row.key} [value]", row.value, ABSENT) for row in invented]
    unlisted = dict.fromkeys(row.metric for row in saved.results if row.metric not in saved.computed)
    found.differences += [Difference(title, "not listed as computed", "computed") for title in _titles(unlisted)]
    return compared


def _nearest_step(metric: Metric, saved: list[Result], steps: list[list[Result]], claimed: Claimed) -> list[Result]:
    """A step is saved whole or not at all, so an unfinished measure must be just as one of its steps left it."""

    def differences(rows: list[Result]) -> tuple[int, int]:
        trial = Discrepancies()
        compare_rows(metric, saved, rows, claimed, trial)
        return len(trial.differences), len(trial.unconfirmed)

    return steps[0] if len(steps) == 1 else min(steps, key=differences)


def _compare_tables(
    saved: Audit, again: Recomputed, unchecked: Collection[str], claimed: Claimed, found: Discrepancies
) -> None:
    redone = {table.key: table for table in again.audit.details}
    for table in (table for table in saved.details if table.name != FORMAT_1_TABLE):
        differences = table_differences(table, redone.pop(table.key, None), claimed)
        if owner := again.owners.get(table.name) or _former_owner(table.name):
            found.record(differences, owner.title, claimed.excuse(owner, table))
        elif not unchecked:
            found.differences += differences
    names = {table.name for table in saved.details}
    for table in redone.values():
        owner = again.owners[table.name]
        if owner.key not in saved.computed or owner.key in saved.unfinished:
            continue
        if claimed.is_earlier and table.name not in names:
            found.lacking[owner.title] = None
        else:
            found.record([Difference(table_name(table), ABSENT, "present")], owner.title, claimed.excuse(owner, table))


def _former_owner(table: str) -> Metric | None:
    """The measure whose correction names a table that is made no more."""
    return next((m for m in METRICS for one in m.corrections if table in (one.portion.tables or ())), None)


def _of_figures(compared: int, differences: int, found: Discrepancies, unchecked: Mapping[str, str]) -> Iterator[str]:
    outcome = plural(differences, "difference") if differences else "no difference"
    others = ", apart from those named next" if found.unconfirmed else ""
    yield f"{plural(compared, 'saved figure')} recomputed, with {outcome}{others}."
    for excuse, counts in found.unconfirmed.items():
        named = _listed(f"{title} ({count:,})" for title, count in counts.items())
        yield f"Figures that differ, and cannot be confirmed: {named}. {excuse.why}"
    for reason in dict.fromkeys(unchecked.values()):
        yield f"Not checked: {join_words(key for key in unchecked if unchecked[key] == reason)}. {reason}"


def _absences(saved: Audit, fresh: Audit, context: Context, found: Discrepancies) -> Iterator[str]:
    def is_possible(metric: Metric) -> bool:
        if Need.SYSTEM in metric.needs:
            return bool(saved.plan.model.file or saved.plan.model.probe or saved.input.system or context.system)
        if metric.key in fresh.skipped or metric.lacking(context):
            return False
        try:
            return metric.pace != "quick" or any(metric.compute(context))
        except UndefinedError:
            return False

    if saved.unfinished:
        yield f"Unfinished, so missing or incomplete: {_listed(_titles(saved.unfinished))}."
    present = {*measures_claimed(saved), *saved.unfinished}
    if absent := [metric.title for metric in METRICS if metric.key not in present and is_possible(metric)]:
        yield f"Not in the result, and so not checked: {_listed(absent)}. Any of these may show more."
    if saved.format < Audit.format and found.differences:
        yield "Earlier releases misread some cells, such as “65+” or a code for no value, which can be the cause."
    if found.lacking:
        yield f"This version gives further forms, intervals, keys or charts of: {_listed(found.lacking)}."
    if saved.withheld:
        yield f"Saved for publication, without figures that rest on fewer than {saved.withheld.below:,} people."
        if saved.withheld.is_extract:
            yield "The auditor left attributes or sections out, so what else the full audit found was not checked."
        if saved.withheld.agreed is None:
            yield "What it withholds was chosen by an earlier release's rule, and that choice was not checked."


def _titles(keys: Iterable[str]) -> list[str]:
    titles = {metric.key: metric.title for metric in METRICS}
    return [titles.get(key, key) for key in keys]


def _listed(titles: Iterable[str]) -> str:
    """Titles hold commas of their own."""
    return "; ".join(titles)

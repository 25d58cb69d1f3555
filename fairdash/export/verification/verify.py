"""Recomputing a saved result from its file, and saying exactly what differs and what is absent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from fairdash.audit import RESULT_FORMAT, Audit
from fairdash.data.dataset import prepare
from fairdash.data.reading import read_table
from fairdash.engine.batch import Watcher
from fairdash.engine.run import Run
from fairdash.engine.workspace import Upload
from fairdash.errors import UndefinedError
from fairdash.export.publication.suppression import suppress
from fairdash.export.verification.discrepancies import ABSENT, Difference, Discrepancies, written
from fairdash.export.verification.figures import Allowances, compare_rows, compare_table, owners_of, table_name
from fairdash.export.verification.files import compare_files, compare_versions
from fairdash.export.verification.words import compare_findings, compare_input, compare_limits
from fairdash.formatting import format_value, join_words, plural
from fairdash.metrics.alternatives.systems import FORMAT_1_TABLE, figures_of_format_1
from fairdash.metrics.base import SYSTEM, Metric, Need, Result
from fairdash.metrics.context import Context
from fairdash.metrics.registry import METRICS
from fairdash.models.base import System
from fairdash.models.loading import system_from_bytes, system_from_probe
from fairdash.plan import AttributeSettings
from fairdash.plan.model import with_uploads
from fairdash.progress import ignore_progress

__all__ = ["Difference", "Verification", "verify", "verify_upload"]

_MOST_LISTED = 20
_Stages = Mapping[str, list[list[Result]]]
"""For each unfinished measure, its rows after each of its steps."""


@dataclass(frozen=True)
class Verification:
    stands: bool
    """The files are the same and all that was saved was reproduced. It may leave measures out, which are named."""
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
    context = _as_then(saved, context)
    claimed = list(dict.fromkeys([*saved.computed, *(result.metric for result in saved.results)]))
    fresh, stages = _recompute(saved, claimed, context, watcher)
    is_earlier = saved.format < RESULT_FORMAT or saved.versions.get("fairdash") != fresh.versions.get("fairdash")
    libraries_differ = dict(saved.versions) != dict(fresh.versions)
    allowed = Allowances.of(saved.format, context, is_earlier=is_earlier, libraries_differ=libraries_differ)
    unchecked = {
        key: fresh.skipped.get(key, "This version of fairdash has no such measure.")
        for key in claimed
        if key not in fresh.computed
    }
    found = Discrepancies()
    compared = _compare_figures(saved, fresh, stages, set(claimed) - set(unchecked), allowed, found)
    compare_input(saved, fresh, found, is_earlier=is_earlier)
    _compare_tables(saved, fresh, set(claimed), set(unchecked), allowed, found)
    _compare_lists(saved, fresh, allowed, found)
    compare_findings(saved, found, is_earlier=is_earlier)
    compare_limits(saved, found, is_earlier=is_earlier)
    same_files, of_files = compare_files(saved, fresh)
    absences = list(_absences(saved, fresh, context, found))
    if not same_files or found.figures or found.others:
        stands, verdict = False, "The result does not stand as saved."
    elif unchecked:
        stands, verdict = False, "The result could be checked only in part."
    elif found.superseded:
        stands, verdict = True, "The result stands, apart from figures whose method has since been corrected."
    else:
        stands, verdict = True, "The result stands."
    summary = (verdict, *of_files, *_of_figures(compared, found, unchecked), *absences, *found.remarks)
    return Verification(stands, (*summary, compare_versions(saved, fresh)), (*found.figures, *found.others))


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
    if not saved.input.system and not _needing_the_system(saved.computed):
        return verify(saved, Context(dataset), watcher)
    if not isinstance(system, Upload):
        return verify(saved, Context(dataset, system), watcher)
    load = system_from_probe if plan.model.probe else system_from_bytes
    with closing(load(system.content, system.name)) as loaded:
        return verify(saved, Context(dataset, loaded), watcher)


def _as_then(saved: Audit, context: Context) -> Context:
    # Limits change no figure, and this version may refuse one that an earlier version let through.
    plan = context.plan.replace(limits=())
    if saved.format > 1:
        return context.succeeded_by(replace(context.data, plan=plan), context.system)
    # Release 1 took a group such as "Not available" for a real one, which could be the reference or the benchmark.
    attributes = dict(plan.attributes)
    for grouping in saved.input.groupings:
        if not grouping.parts and not grouping.numeric:
            settings = attributes.get(grouping.name, AttributeSettings())
            attributes[grouping.name] = settings.model_copy(update={"answers": grouping.groups})
    return Context(prepare(context.data.table, plan.replace(attributes=attributes)), context.system)


def _needing_the_system(keys: Iterable[str]) -> set[str]:
    return {metric.key for metric in METRICS if Need.SYSTEM in metric.needs}.intersection(keys)


def _recompute(
    saved: Audit, claimed: Sequence[str], context: Context, watcher: Watcher | None
) -> tuple[Audit, _Stages]:
    """The saved measures afresh, and those said to be impossible, in case they are not."""
    asked = {*claimed, *saved.skipped.keys() - _needing_the_system(saved.skipped)}
    if saved.unfinished and saved.format > 1:
        # Figures that support a measure can be in before the measure itself is.
        asked |= {row.metric for row in saved.supporting}
    run = Run(context, [metric.key for metric in METRICS if metric.key in asked])
    stages: dict[str, list[list[Result]]] = defaultdict(list)
    while steps := run.steps_left():
        metric = steps[0].metric
        run.take(steps[0], partial(watcher, metric.title) if watcher else ignore_progress)
        if metric.key in saved.unfinished and not saved.withheld:
            stages[metric.key].append(run.audit().with_supporting().select(metric.key, scope=...))
    return suppress(run.audit(), saved.withheld.below if saved.withheld else 0).audit, stages


def _compare_figures(
    saved: Audit, fresh: Audit, stages: _Stages, checked: set[str], allowed: Allowances, found: Discrepancies
) -> int:
    """Record how the figures differ, and count those compared."""
    rows: dict[str, list[Result]] = defaultdict(list)
    # A format 1 result's supporting figures were not saved with it, but rebuilt from its counts.
    supporting = saved.supporting if saved.format > 1 else ()
    for row in (*saved.results, *supporting, *figures_of_format_1(saved.details)):
        rows[row.metric].append(row)
    due = set() if allowed.is_earlier else {row.metric for row in fresh.supporting} - set(saved.unfinished)
    everything, compared = fresh.with_supporting(), 0
    for metric in METRICS:
        own, again = rows[metric.key], everything.select(metric.key, scope=...)
        if metric.key not in checked and not (own or metric.key in due):
            continue
        if metric.key in saved.computed and metric.key not in checked:
            continue
        if saved.format == 1 and metric.key not in checked:
            again = [row for row in again if SYSTEM in (row.scope or {})]
        compare_rows(
            metric, own, _nearest_stage(metric, own, stages.get(metric.key) or [again], allowed), allowed, found
        )
        compared += len(own)
    known = {metric.key for metric in METRICS}
    found.figures += [
        Difference(f"{row.key} [value]", written(row.value), ABSENT) for row in supporting if row.metric not in known
    ]
    return compared


def _nearest_stage(
    metric: Metric, saved: list[Result], stages: list[list[Result]], allowed: Allowances
) -> list[Result]:
    """A step is saved whole or not at all, so an unfinished measure must be just as one of its steps left it."""

    def differences(stage: list[Result]) -> int:
        trial = Discrepancies()
        compare_rows(metric, saved, stage, allowed, trial)
        return len(trial.figures)

    return stages[0] if len(stages) == 1 else min(stages, key=differences)


def _compare_tables(
    saved: Audit, fresh: Audit, claimed: set[str], unchecked: set[str], allowed: Allowances, found: Discrepancies
) -> None:
    redone = {detail.key: detail for detail in fresh.details}
    for detail in saved.details:
        is_unchecked = detail.key not in redone and any(metric.key in unchecked for metric in owners_of(detail.name))
        if detail.name != FORMAT_1_TABLE and not is_unchecked:
            compare_table(detail, redone.get(detail.key), allowed, found)
    present = {detail.key for detail in saved.details}
    for detail in fresh.details:
        owners = {metric.key for metric in owners_of(detail.name)}
        if detail.key in present or (owners and not owners & claimed) or owners.intersection(saved.unfinished):
            continue
        if allowed.is_earlier or allowed.may_move(detail.name):
            found.lacking[f"the chart data {detail.name}"] = None
        else:
            found.others.append(Difference(table_name(detail), ABSENT, "present"))


def _compare_lists(saved: Audit, fresh: Audit, allowed: Allowances, found: Discrepancies) -> None:
    """Which measures the result says were computed, could not be, or were unfinished."""
    titles = {metric.key: metric.title for metric in METRICS}
    for key in dict.fromkeys(result.metric for result in saved.results if result.metric not in saved.computed):
        found.others.append(Difference(titles.get(key, key), "not listed as computed", "its figures are there"))
    # Why a model was refused, or a library was missing, cannot be found out again here.
    uncheckable = _needing_the_system(saved.skipped) - set(saved.computed)
    for key, reason in saved.skipped.items():
        if key in uncheckable or allowed.is_earlier or reason == fresh.skipped.get(key):
            continue
        if key not in fresh.computed or key in saved.computed or saved.versions.keys() == fresh.versions.keys():
            again = written(fresh.skipped[key]) if key in fresh.skipped else "computed" if key in titles else ABSENT
            found.others.append(Difference(f"Why {titles.get(key, key)} was not computed", written(reason), again))


def _of_figures(compared: int, found: Discrepancies, unchecked: Mapping[str, str]) -> Iterator[str]:
    total = plural(compared, "saved figure")
    if found.figures:
        differing = len({difference.figure.rpartition(" [")[0] for difference in found.figures})
        yield f"Figures that differ: {differing:,}, among {total}."
    elif found.fitted or found.corrected or found.superseded:
        yield f"{total} recomputed, with no difference but these."
    else:
        yield f"{total} recomputed, with no difference."
    if found.fitted:
        yield (
            f"Figures from fitted models that moved with the library versions: {len(found.fitted):,}. Each is within "
            f"its own uncertainty, and the most that one moved is {format_value(max(found.fitted))}."
        )
    for why, count in found.corrected.items():
        yield (
            f"Figures whose method has since been corrected: {count:,}. {why} Each lies within the uncertainty of the "
            "corrected figure, and its saved interval was not checked."
        )
    for why, count in found.superseded.items():
        yield f"Figures whose method has since been corrected, so that they cannot be checked: {count:,}. {why}"
    if found.others:
        yield f"The counts, sentences, findings, limits and chart data differ in {plural(len(found.others), 'place')}."
    for reason in dict.fromkeys(unchecked.values()):
        yield f"Not checked: {join_words(key for key in unchecked if unchecked[key] == reason)}. {reason}"
    if found.unchecked_details:
        yield f"Notes, further keys and tables that vary by version, and were not checked: {found.unchecked_details:,}."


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

    titles = {metric.key: metric.title for metric in METRICS}
    if saved.unfinished:
        yield f"Unfinished, so missing or incomplete: {_listed(titles.get(key, key) for key in saved.unfinished)}."
    present = {*saved.computed, *saved.unfinished}
    if absent := [metric.title for metric in METRICS if metric.key not in present and is_possible(metric)]:
        yield f"Not in the result, and so not checked: {_listed(absent)}. Any of these may show more."
    if saved.format == 1 and found.others and found.figures:
        yield "Release 1 misread some cells, such as “65+” or a dot for no value, which can also make counts differ."
    if found.lacking:
        yield f"This version also gives, and the result lacks: {_listed(found.lacking)}."
    if saved.withheld:
        yield f"Saved for publication, without figures that rest on fewer than {saved.withheld.below:,} people."


def _listed(titles: Iterable[str]) -> str:
    """Titles hold commas of their own."""
    return "; ".join(titles)

"""What each command does. Every function returns the exit status."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from fairdash.audit import Audit
from fairdash.cli.cases import gather, read_case
from fairdash.cli.early_findings import audit_aloud
from fairdash.cli.exports import OUTPUT_FLAGS, PUBLISHED_FLAGS, Exports
from fairdash.cli.outputs import check_outputs, read, write
from fairdash.cli.plan_flags import plan_from, split_list
from fairdash.cli.publishing import pooled, tell_what_is_withheld
from fairdash.cli.terminal import print_blocks, print_problem, progress_line
from fairdash.data.beyond_memory.counting import group_in_engine
from fairdash.data.columns.values import quote_some
from fairdash.data.roles.survey import INSTRUCTIONS, blank_form, read_survey
from fairdash.data.table import Table
from fairdash.engine.batch import compute, open_context, open_table
from fairdash.engine.case_file import CASE_SUFFIX, HOLDS_PERSONAL_DATA, CaseFile, further_files, is_case_file
from fairdash.errors import InputError
from fairdash.export.csv import csv_bytes
from fairdash.export.publication.publishing import with_threshold
from fairdash.metrics import registry
from fairdash.metrics.alternatives import remedies
from fairdash.metrics.context import Context
from fairdash.metrics.individuals import risk
from fairdash.metrics.like_with_like.file_review import check_review
from fairdash.plan import Plan, beside_plan, in_folder
from fairdash.plan.model import upload_name, with_uploads
from fairdash.views.blocks import Column, Grid, Paragraph
from fairdash.views.contents import SECTIONS

FOUND_SOMETHING = 1
UNSETTLED = 3
_RECOMPUTED = "These figures are recomputed from the case's own files. “fairdash verify” compares them with the saved."


def audit_command(options: Namespace) -> int:
    given, plan = _case_and_plan(options)
    if not (plan.score or plan.decision or plan.stages or plan.has_population):
        raise InputError("An audit needs a score or a decision: add [score] or [decision], or --score or --decision.")
    if options.check and not plan.limits:
        raise InputError("--check needs at least one limit in the plan, under [[limits]].")
    if options.case and not is_case_file(options.case):
        raise InputError(f"A case file's name ends in {CASE_SUFFIX}, by which it is known when it is opened.")
    if options.engine and (given or options.case):
        raise InputError("A case file is held in memory, so it cannot go with --engine.")
    only = [metric.key for metric in registry.METRICS] if options.all else None
    if options.only is not None:
        only = [registry.metric(key).key for key in split_list([options.only])]
        only += [limit.metric for limit in plan.limits if options.check]
    if options.public_json or options.pool:
        plan = with_threshold(plan)
    _check_outputs(options, plan, "case", *OUTPUT_FLAGS)
    exports = Exports(options)
    case = gather(options.file, plan, given) if given or options.case else None
    if plan.survey and plan.features:
        # In the dashboard a faulty survey only skips its measures, but here it is bad input.
        read_survey(with_uploads(plan, case.files) if case else plan)
    saved = given.result.computed if given and given.result and only is None else ()
    opening = case.open_context() if case else open_context(_read_data(options.file, plan, bool(options.engine)), plan)
    with opening as opened:
        if options.file_review:
            check_review(opened.data)
        if given:
            print_blocks([Paragraph(_RECOMPUTED)])
        context = pooled(opened) if options.pool else opened
        also = [metric.key for metric in registry.METRICS if metric.key in saved]
        audit = audit_aloud(context, only, in_full=options.only is not None, also=also)
        if any(getattr(options, flag) for flag in PUBLISHED_FLAGS):
            tell_what_is_withheld(audit)
        if case and options.case:
            write(options.case, replace(case, plan=audit.plan, result=audit).to_bytes())
            print_problem(HOLDS_PERSONAL_DATA)
        for warning in exports.write(audit, context):
            print_problem(f"Warning: {warning}")
    return _status_of_limits(audit) if options.check else 0


def _status_of_limits(audit: Audit) -> int:
    readings = {assessment.reading for assessment in audit.limits}
    if "beyond" in readings:
        return FOUND_SOMETHING
    return 0 if readings == {"within"} else UNSETTLED


def verify_command(options: Namespace) -> int:
    from fairdash.export.verification.verify import verify

    saved, opening = _case_to_verify(options) if is_case_file(options.result) else _result_to_verify(options)
    with opening as context, progress_line() as watcher:
        verification = verify(saved, context, watcher)
    print_blocks(Paragraph(sentence) for sentence in verification.sentences)
    return 0 if verification.stands else FOUND_SOMETHING


def _case_to_verify(options: Namespace) -> tuple[Audit, AbstractContextManager[Context]]:
    if options.file or options.model or options.further:
        raise InputError("A case file holds all its inputs, so give it alone.")
    case = read_case(options.result)
    if case.result is None:
        raise InputError("This case was saved before its set-up gave any figures, so there is nothing to verify.")
    return case.result, case.open_context()


def _result_to_verify(options: Namespace) -> tuple[Audit, AbstractContextManager[Context]]:
    if options.file is None:
        raise InputError("Give the data file after the saved result, or give a case file alone.")
    saved = Audit.load(options.result)
    plan = in_folder(saved.plan, Path(options.result).absolute().parent)
    kind = "probe" if plan.model.probe else "file"
    if options.model:
        plan = plan.replace(model={kind: str(Path(options.model).absolute())})
    elif name := getattr(plan.model, kind):
        if not (found := [path for path in (beside_plan(plan, name), Path(name)) if path.is_file()]):
            raise InputError(f"This result used “{name}”, which is not beside it. Give its path with --model.")
        plan = plan.replace(model={kind: str(found[0].absolute())})
    plan = _with_further_files(plan, options)
    return saved, open_context(_read_data(options.file, plan, saved.input.grouped), plan)


def probe_command(options: Namespace) -> int:
    # The plan may already name the scored probe that this command is about to make possible.
    given, plan = _case_and_plan(options)
    _check_outputs(options, plan.replace(model={}), "out")
    with _open_without_system(options, plan, given) as context:
        probe = risk.probe_for(context)
        write(options.out, csv_bytes(probe.frame()))
    print_blocks([Paragraph(probe.summary), Paragraph("When it comes back scored, name it under [model] as probe.")])
    return 0


def survey_command(options: Namespace) -> int:
    # The plan may already name the completed survey.
    given, plan = _case_and_plan(options)
    _check_outputs(options, plan, "out")
    with _open_without_system(options, plan, given) as context:
        write(options.out, csv_bytes(blank_form(context.plan)))
    print_blocks([Paragraph(f"{INSTRUCTIONS} Then give the file with --survey, or name it under [survey] as file.")])
    return 0


def repair_command(options: Namespace) -> int:
    given, plan = _case_and_plan(options)
    _check_outputs(options, plan, "out", "json")
    with _open_without_system(options, plan, given) as context:
        with progress_line() as watcher:
            audit = compute(context, list(remedies.REPAIR_METRICS), watcher)
        if not audit.computed:
            raise InputError(f"Nothing can be repaired. {next(iter(audit.skipped.values()))}")
        sections = [section for section in SECTIONS if set(section.metrics) & set(audit.computed)]
        print_blocks(block for section in sections for block in section.blocks(audit))
        if options.json:
            write(options.json, audit.to_json().encode())
        if options.out:
            write(options.out, csv_bytes(remedies.repaired_table(context)))
    return 0


def measures_command(options: Namespace) -> int:
    rows = [[m.key, m.title, "on request" if m.pace == "on request" else ""] for m in registry.METRICS]
    print_blocks([Grid("Measures", [Column("Key"), Column("Title"), Column("")], rows)])
    return 0


def _case_and_plan(options: Namespace) -> tuple[CaseFile | None, Plan]:
    given = read_case(options.file) if is_case_file(options.file) else None
    return given, plan_from(options, given.plan if given else None)


def _open_without_system(options: Namespace, plan: Plan, given: CaseFile | None) -> AbstractContextManager[Context]:
    plan = plan.replace(model={})
    return gather(options.file, plan, given).open_context() if given else open_context(options.file, plan)


def _read_data(path: str, plan: Plan, always_group: bool) -> Table:
    with progress_line() as watcher:
        progress = partial(watcher, "Reading the file")
        grouped = group_in_engine(path, plan, progress, always=True) if always_group else None
        return open_table(path, plan, progress) if grouped is None else grouped


def _check_outputs(options: Namespace, plan: Plan, *flags: str) -> None:
    named = [beside_plan(plan, name) for name in (plan.model.file, plan.model.probe, *further_files(plan)) if name]
    check_outputs(options, flags, [options.file, options.plan, getattr(options, "font", None), *named])


def _with_further_files(plan: Plan, options: Namespace) -> Plan:
    """Each is given with --with, or lies beside the result, beside the data or in the current folder."""
    names, given = further_files(plan), {Path(path).name: Path(path) for path in options.further}
    if unused := set(given) - set(map(upload_name, names)):
        raise InputError(f"This result used no further file called {quote_some(sorted(unused))}.")
    folders = [Path(options.result).absolute().parent, Path(options.file).absolute().parent, Path.cwd()]
    for folder in [] if given else folders:
        if all((folder / name).is_file() for name in names):
            return in_folder(plan, folder)
    contents = {}
    for name in names:
        places = [folder / form for form in (name, upload_name(name)) for folder in folders]
        path = given.get(upload_name(name)) or next((place for place in places if place.is_file()), None)
        if path is None:
            raise InputError(f"This result used “{name}”, which is not beside it. Give its path with --with.")
        contents[upload_name(name)] = read(path, "file")
    if system := plan.model.file or plan.model.probe:
        contents[upload_name(system)] = read(system, "model or probe")
    return with_uploads(plan, contents)


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "audit": audit_command,
    "verify": verify_command,
    "probe": probe_command,
    "survey": survey_command,
    "repair": repair_command,
    "measures": measures_command,
}

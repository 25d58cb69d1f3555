"""An audit told as it is computed: the findings that are ready come before the slow measures start."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from fairdash.audit import Audit
from fairdash.cli.terminal import print_blocks, progress_line
from fairdash.engine.batch import take_steps
from fairdash.engine.run import Run, describe_input
from fairdash.errors import UndefinedError
from fairdash.metrics.base import Need
from fairdash.metrics.context import Context
from fairdash.metrics.individuals import risk
from fairdash.views.blocks import Block, Bullets, Heading, Paragraph
from fairdash.views.overview.answer import is_found, ranked_findings
from fairdash.views.overview.summary import FINDINGS, summary


def audit_aloud(context: Context, only: list[str] | None, *, in_full: bool, also: Iterable[str] = ()) -> Audit:
    run = Run(context, only)
    run.want(also)
    if questions := describe_input(context).questions:
        print_blocks(Paragraph(f"Question: {question.text}") for question in questions)
    _work(run, quick_only=True)
    told = _ready_findings(run) if run.steps_left() else []
    if told:
        print_blocks([Heading(FINDINGS.title), Bullets(told, numbered=True), Paragraph("Slower measures follow.")])
    _work(run, quick_only=False)
    audit = run.audit()
    print_blocks(_untold(summary(audit, in_full=in_full), told), continuing=bool(told))
    return audit


def _work(run: Run, *, quick_only: bool) -> None:
    with progress_line() as watcher:
        take_steps(run, watcher, quick_only=quick_only)


def _ready_findings(run: Run) -> list[str]:
    """Reassurance waits, since it speaks for every measure. So does everything, if the system is to be refused."""
    if any(Need.SYSTEM in step.metric.needs for step in run.steps_left()):
        with suppress(UndefinedError):
            risk.examined(run.context)
    audit = run.audit()
    match summary(audit):
        case [Heading(FINDINGS.title), Bullets(sentences), *_]:
            worded = zip(ranked_findings(audit), sentences, strict=True)
            return [sentence for finding, sentence in worded if is_found(finding)]
    return []


def _untold(blocks: list[Block], told: Sequence[str]) -> list[Block]:
    """The summary without the findings already printed; or with them all, if a slow measure has changed one."""
    if not told:
        return blocks
    match blocks:
        case [Heading(FINDINGS.title), Bullets() as findings, *rest]:
            if not set(told) <= set(findings.items):
                return [Heading("Findings, revised with every measure"), findings, *rest]
            further = replace(findings, items=[item for item in findings.items if item not in told], numbered=False)
            return [Heading("Further findings"), further, *rest] if further.items else rest
    return [Paragraph("With every measure computed, those findings do not stand."), *blocks]

"""What the auditor is told, and can choose, when small cells are to be withheld."""

from fairdash.audit import Audit
from fairdash.cli.terminal import print_blocks
from fairdash.data.dataset import prepare
from fairdash.engine.run import Run
from fairdash.export.publication.publishing import before_publishing, pool_small_groups
from fairdash.metrics.context import Context
from fairdash.views.blocks import Block, Bullets, Heading, Paragraph


def pooled(context: Context) -> Context:
    """The same audit with its small groups merged, where that makes them large enough to show."""
    groups_only = Run(context, only=()).audit()
    pooling = pool_small_groups(groups_only, context.plan.report.suppress_below)
    return Context(prepare(context.data.table, pooling.plan), context.system) if pooling else context


def tell_what_is_withheld(audit: Audit) -> None:
    if (cost := before_publishing(audit)) is None:
        return
    blocks: list[Block] = [Heading("Before you publish"), Paragraph(cost.explanation)]
    if cost.lost:
        blocks += [Paragraph(cost.lead_in), Bullets(cost.lost)]
    if cost.pooling:
        blocks.append(Paragraph(f"{cost.pooling.offer} To do so, add --pool."))
    print_blocks(blocks, continuing=True)

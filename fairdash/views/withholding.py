"""Telling the reader of a publication what was withheld from it."""

from dataclasses import replace

from fairdash.figures import Figures
from fairdash.formatting import UNDEFINED, WITHHELD, join_sentences, join_words, plural
from fairdash.metrics.withholding import is_withheld
from fairdash.views.blocks import Block, map_charts_and_tables

_MOST_NAMED = 12


def withheld_groups(audit: Figures, attribute: str) -> tuple[str, ...]:
    """Those whose sizes in the audit are stand-ins, which must never be printed."""
    return audit.withheld.groups.get(attribute, ()) if audit.withheld else ()


def as_published(audit: Figures, block: Block) -> Block:
    """Stop a block from calling a withheld figure undefined."""
    if audit.withheld is None:
        return block
    return map_charts_and_tables([block], lambda each: replace(each, absent=f"{WITHHELD} or {UNDEFINED}"))[0]


def explain_withholding(audit: Figures) -> str:
    """What was withheld and why. Empty for an audit that is whole."""
    withheld = audit.withheld
    if withheld is None:
        return ""
    parts = [f"all of “{name}”" for name in withheld.attributes]
    for grouping in audit.input.groupings:
        # In alphabetical order, which does not tell the small groups from those withheld to protect them.
        if hidden := sorted(withheld.groups.get(grouping.name, ())):
            are_named = not grouping.parts and len(hidden) <= _MOST_NAMED
            which = join_words(f"“{group}”" for group in hidden) if are_named else plural(len(hidden), "group")
            parts.append(f"{which} under “{grouping.name}”")
    sentences = [
        f"For publication, figures resting on fewer than {withheld.below:,} people are withheld, with those from "
        "which one could be worked out.",
        f"That takes out {'; '.join(parts)}." if parts else "",
    ]
    if withheld.agreed is not None:
        sentences.append("Only groups' rates and means, and comparisons of them, are given: no curve, model or search.")
    if withheld.attributes and withheld.knows_overlaps is False:
        sentences.append("It was made from a saved result, from which only one attribute can be published safely.")
    if any(map(audit.plan.is_estimated, withheld.attributes)):
        sentences.append("Estimated groups are never published.")
    return join_sentences(*sentences, withheld_conclusions(audit), _local_law_144(audit))


def withheld_conclusions(audit: Figures) -> str:
    """That findings or warnings are missing, for wherever the rest of them are listed."""
    if audit.withheld is None:
        return ""
    findings, warnings, sentences = audit.withheld.findings, audit.withheld.warnings, []
    missing = [plural(findings, "finding")] if findings else []
    missing += [f"{plural(warnings, 'warning')} about the data"] if warnings else []
    if missing:
        verb = "is" if findings + warnings == 1 else "are"
        sentences.append(f"{join_words(missing)} {verb} withheld, so what is shown here is not the whole result.")
    if audit.plan.controls and audit.withheld.agreed is not None:
        sentences.append("Figures with the controls held equal are withheld, so the gaps here do not allow for them.")
    return " ".join(sentences)


def _local_law_144(audit: Figures) -> str:
    law = audit.plan.local_law_144
    if law is None or audit.withheld is None or "local_law_144" not in (audit.withheld.measures or audit.computed):
        return ""
    crossed = {grouping.name for grouping in audit.input.groupings if set(grouping.parts) == {law.sex, law.race}}
    rows = audit.select("local_law_144", scope=...)
    if crossed and rows and not any(map(is_withheld, rows)):
        return ""
    return (
        "The Local Law 144 tables then lack figures that the city's rules require: they allow a category under 2% to "
        "be left out of the ratios, but still ask for its size and rate."
    )

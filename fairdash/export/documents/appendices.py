"""The closing parts of the report: individuals' rows, methods and limitations, and how to reproduce it."""

import re
from collections.abc import Sequence

import tomli_w

from fairdash.audit import Audit
from fairdash.export.documents.document import Chapter
from fairdash.formatting import join_words, plural
from fairdash.metrics.context import Context
from fairdash.metrics.registry import METRICS
from fairdash.views.blocks import Block, Bullets, Column, Grid, Heading, Notice, Paragraph
from fairdash.views.contents import SECTIONS, reported_sections
from fairdash.views.section import Section, why_absent

HOW_TO_VERIFY = (
    "With the saved result (a JSON file) and the data, anyone can check them on the dashboard's Report page, or with "
    "the command “fairdash verify RESULT.json FILE”, which recomputes every figure and names whatever differs."
)
_OUTCOME_LIMITATIONS = (
    "The recorded outcome is taken as the truth. If it is recorded more readily for one group, or the decision itself "
    "affected it, the figures that use it inherit that.",
    "The measures answer different questions. Where groups differ in their outcomes, no imperfect system can make "
    "them all equal at once.",
)
_FEATURE_LIMITATION = (
    "Measures of proxies and of similar people see only the features named in the plan. The system may use others."
)


def people(audit: Audit, attributes: Sequence[str], context: Context | None) -> Chapter:
    title = "Individuals behind the figures"
    if audit.withheld:
        return Chapter(title, [Notice("Individuals' rows are left out, because small cells are being withheld.")])
    if context is None:
        return Chapter(title, [Notice("Individuals' rows are left out, because a saved result does not hold them.")])
    names = [name for name in attributes if name in audit.plan.protected]
    listings = [section.individuals for section in SECTIONS if section.individuals]
    blocks = [block for listing in listings for name in names for block in listing(audit, context, name)]
    if not blocks:
        return Chapter(title, [Notice("None of the measures computed picks out any individual.")])
    caution = "This section describes individuals. Rows are counted from the file's first row of data."
    return Chapter(title, [Notice(caution, "warning"), *blocks])


def limitations(audit: Audit) -> list[str]:
    plan = audit.plan
    together = f"rows with the same “{plan.cluster}” as related" if plan.cluster else "each row as independent"
    return [
        "The figures describe the people in this file. They say nothing of anyone who is not in it, or of the system "
        "at another time or place.",
        "A gap between groups does not show its cause, or whether the law permits it. No gap found is not proof that "
        "none exists, least of all in a small group.",
        f"Intervals allow for chance in who happens to be in the file, taking {together}. They do not allow for "
        "errors in the records, or for the choice of groups and cutoff.",
        *(_OUTCOME_LIMITATIONS if plan.outcome else ()),
        *([_FEATURE_LIMITATION] if plan.features else []),
    ]


def methods(audit: Audit, shown: Sequence[Section], omitted: Sequence[Section], left_out: str) -> Chapter:
    keys = {key for section in shown for key in section.metrics}
    used = [metric for metric in METRICS if metric.key in keys and metric.key in audit.computed]
    blocks: list[Block] = [
        Heading("How to read the figures"),
        Bullets(
            [
                "A range in brackets is a 95% interval: the values that the data cannot rule out. One marked as a "
                "plausible range also allows for the choice of method, and has no exact level.",
                "A point is a percentage point: from 40% to 45% is 5 points.",
                "A p-value is how often chance alone would give a difference this large. An adjusted one allows for "
                "testing several groups, by Holm's method.",
                "A chance level is the gap that would be passed one time in twenty if group made no difference.",
                f"A group of fewer than {plural(audit.plan.min_group_size, 'person', 'people')} keeps its own figures, "
                "but is left out of largest and average gaps wherever two larger groups remain.",
                "“Undefined” means that the figure cannot be calculated, as with a rate among nobody. It is not zero.",
            ]
        ),
        Heading("Limitations"),
        Bullets(limitations(audit)),
    ]
    if used:
        rows = [[metric.title, f"{metric.explanation} Source: {metric.source}."] for metric in used]
        columns = [Column("Measure"), Column("What it means")]
        blocks += [Heading("Measures used"), Grid("The measures in this report", columns, rows)]
    absent = measures_absent(audit)
    if absent.rows or omitted or left_out:
        blocks.append(Heading("What this report leaves out"))
    if left_out:
        blocks.append(Paragraph(left_out))
    if omitted:
        blocks.append(Paragraph(f"Computed, but not chosen: {join_words(f'“{one.title}”' for one in omitted)}."))
    return Chapter("Methods and limitations", [*blocks, *([absent] if absent.rows else [])])


def measures_absent(audit: Audit) -> Grid:
    titles: dict[str, list[str]] = {}
    reported = reported_sections(audit.plan)
    not_reported = {key for section in SECTIONS if section not in reported for key in section.metrics}
    for metric in METRICS:
        if metric.key not in not_reported and (reason := why_absent(audit, metric.key)):
            titles.setdefault(reason, []).append(metric.title)
    rows = [["; ".join(names), reason] for reason, names in titles.items()]
    return Grid("Measures not computed", [Column("Measures"), Column("Why")], rows)


def fingerprints(audit: Audit) -> list[tuple[str, str]]:
    source = audit.input
    facts = [
        (f"SHA-256 of {source.name or 'the file'}", source.sha256 or "None: a table in memory was audited"),
        *(
            (f"SHA-256 of {other.name} ({other.use}, {plural(other.rows, 'row')})", other.sha256 or "None")
            for other in source.further_files
        ),
        ("System tested", source.system),
        ("SHA-256 of the model or probe", source.system_sha256),
    ]
    return [(label, value) for label, value in facts if value]


def provenance(audit: Audit) -> list[tuple[str, str]]:
    return [
        *fingerprints(audit),
        ("Rows", f"{audit.input.rows:,}"),
        ("Seed", str(audit.plan.seed)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in audit.versions.items())),
    ]


def plan_text(audit: Audit) -> str:
    """The plan without the report's own settings, on which no figure depends."""
    text = tomli_w.dumps({key: value for key, value in audit.plan.to_dict().items() if key != "report"})
    # Lists are written one item to a line, which would take pages.
    return re.sub(r"\n +", " ", re.sub(r"(?<=\[)\n +|,\n *(?=\])", "", text))


def measure_settings(audit: Audit) -> list[tuple[str, str]]:
    """The settings of the measures that were computed, each once."""
    described = (metric.settings(audit.plan) for metric in METRICS if metric.settings and metric.key in audit.computed)
    return list(dict.fromkeys(setting for settings in described for setting in settings))


def reproduction(audit: Audit) -> Chapter:
    settings = measure_settings(audit)
    blocks: list[Block] = [
        Paragraph(
            f"The same files, plan and versions give the same figures. {HOW_TO_VERIFY} Without the saved result, copy "
            "the plan below into a file and run “fairdash audit FILE --plan PLAN”."
        ),
        Grid(
            "What was audited, and with what",
            [Column("Item"), Column("Value")],
            provenance(audit),
            "A SHA-256 is a fingerprint of a file's contents: any change to the file changes it.",
        ),
        *([Grid("The measures' own settings", [Column("Setting"), Column("Value")], settings)] if settings else []),
        Heading("The plan"),
    ]
    return Chapter("Reproducing this report", blocks, listing=plan_text(audit))

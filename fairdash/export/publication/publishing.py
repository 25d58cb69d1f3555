"""What the auditor should know, and can choose, before small cells are withheld."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fairdash.audit import Audit
from fairdash.data.columns.values import match_key
from fairdash.data.summary import Grouping
from fairdash.errors import InputError
from fairdash.export.extract import Extract, extract
from fairdash.export.publication.suppression import suppress
from fairdash.formatting import join_words, plural
from fairdash.plan import AttributeSettings, Plan

DEFAULT_THRESHOLD = 10
_MOST_IN_A_NAME = 3


@dataclass(frozen=True)
class Pooling:
    """Small groups merged into one that is large enough to show."""

    plan: Plan
    """The audit's plan with those groups given one name. Run it to get the pooled audit."""
    groups: Mapping[str, tuple[str, ...]]

    @property
    def offer(self) -> str:
        pools = [
            f"{join_words(f'“{group}”' for group in groups)} under “{name}”" for name, groups in self.groups.items()
        ]
        return f"Instead of withholding them, you can pool {'; and '.join(pools)}, and show them as one group."


@dataclass(frozen=True)
class BeforePublishing:
    """For the auditor alone, since it quotes what is withheld."""

    explanation: str
    """What the publication will say of itself."""
    lost: tuple[str, ...]
    """Each finding and warning that it will not give."""
    pooling: Pooling | None

    @property
    def lead_in(self) -> str:
        return f"Withholding small cells takes away {plural(len(self.lost), 'statement')} that the full audit makes:"


def before_publishing(audit: Audit) -> BeforePublishing | None:
    """What withholding small cells would cost. None where the plan withholds nothing, or it has been done already."""
    threshold = audit.plan.report.suppress_below
    if threshold < 2 or audit.withheld:
        return None
    chosen = extract(audit)
    publication = suppress(chosen.audit, threshold)
    lost = [f"{finding.kind.capitalize()}. {finding.text}" for finding in publication.lost]
    lost += [f"Warning. {text}" for text in chosen.audit.input.warnings]
    return BeforePublishing(publication.explanation, tuple(lost), pool_small_groups(audit, threshold))


def with_threshold(plan: Plan) -> Plan:
    """The plan, withholding cells under the usual size unless it sets another."""
    if plan.report.suppress_below > 1:
        return plan
    return plan.replace(report=plan.report.model_copy(update={"suppress_below": DEFAULT_THRESHOLD}))


def published(chosen: Extract, threshold: int) -> Audit:
    audit = suppress(chosen.audit, threshold).audit
    if audit.withheld is None:
        return audit
    if not audit.input.groupings:
        raise InputError(_why_nothing_is_left(audit.plan, audit.withheld.below))
    return replace(audit, withheld=replace(audit.withheld, is_extract=True)) if chosen.explanation else audit


def _why_nothing_is_left(plan: Plan, threshold: int) -> str:
    if all(map(plan.is_estimated, plan.protected)):
        return (
            "No attribute is left to report on. Estimated groups are not published, since there is no telling how "
            "few people such a figure rests on."
        )
    return (
        f"No attribute is left to report on, as none has two groups that can be shown without giving away fewer than "
        f"{threshold:,} people. Pool small groups, or lower the size under which cells are withheld."
    )


def publishable_result(audit: Audit) -> Audit:
    """The saved result as it may be published. It opens, and verifies, like any other."""
    if audit.unfinished:
        raise InputError("A result for publication can be saved once every measure has finished.")
    if not audit.withheld:
        audit = replace(audit, plan=with_threshold(audit.plan))
    return published(extract(audit), audit.plan.report.suppress_below)


def pool_small_groups(audit: Audit, threshold: int) -> Pooling | None:
    """Merge each attribute's small groups, with the next smallest where they are still too few. Bands are left."""
    attributes, pooled = dict(audit.plan.attributes), {}
    for grouping in audit.input.groupings:
        settings = attributes.get(grouping.name, AttributeSettings())
        if audit.plan.is_estimated(grouping.name) or settings.population or grouping.parts or grouping.numeric:
            continue
        if pool := _pool(grouping, threshold):
            pooled[grouping.name] = pool
            attributes[grouping.name] = settings.model_copy(update={"names": _renamed(settings.names, pool)})
    return Pooling(audit.plan.replace(attributes=attributes), pooled) if pooled else None


def _pool(grouping: Grouping, threshold: int) -> tuple[str, ...]:
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    pool, people = [], 0
    for group in sorted(sizes.keys() - {grouping.reference}, key=lambda group: (sizes[group], group)):
        if sizes[group] < threshold or 0 < people < threshold:
            pool.append(group)
            people += sizes[group]
    helps = sizes[grouping.reference] >= threshold and people >= threshold
    return tuple(sorted(pool)) if helps else ()


def _renamed(names: Mapping[str, str], pool: tuple[str, ...]) -> dict[str, str]:
    """The auditor's names for the file's values, with those of the pooled groups changed to the pool's."""
    name = " or ".join(pool) if len(pool) <= _MOST_IN_A_NAME else f"{len(pool):,} small groups, pooled"
    keys, named_already = set(map(match_key, pool)), set(map(match_key, names))
    kept = {value: name if match_key(given) in keys else given for value, given in names.items()}
    return kept | {group: name for group in pool if match_key(group) not in named_already}

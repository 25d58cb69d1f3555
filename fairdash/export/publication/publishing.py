"""What the auditor should know, and can choose, before small cells are withheld."""

from collections.abc import Mapping
from dataclasses import dataclass

from fairdash.audit import Audit
from fairdash.data.columns.values import match_key
from fairdash.data.summary import Grouping
from fairdash.errors import InputError
from fairdash.export.publication.suppression import suppress
from fairdash.formatting import join_words, plural
from fairdash.plan import AttributeSettings, Plan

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
    published = suppress(audit, threshold)
    lost = [f"{finding.kind.capitalize()}. {finding.text}" for finding in published.lost]
    lost += [f"Warning. {text}" for text in audit.input.warnings if text not in published.audit.input.warnings]
    return BeforePublishing(published.explanation, tuple(lost), pool_small_groups(audit, threshold))


def publishable_result(audit: Audit) -> Audit:
    """The saved result with small cells withheld as the plan asks. It opens, and verifies, like any other."""
    if audit.plan.report.suppress_below < 2 and not audit.withheld:
        raise InputError("A result for publication needs the size under which cells are withheld, such as 10.")
    if audit.unfinished:
        raise InputError("A result for publication can be saved once every measure has finished.")
    return suppress(audit, audit.plan.report.suppress_below).audit


def pool_small_groups(audit: Audit, threshold: int) -> Pooling | None:
    """Merge each attribute's small groups, with the next smallest where they are still too few. Bands are left."""
    attributes, pooled = dict(audit.plan.attributes), {}
    for grouping in audit.input.groupings:
        settings = attributes.get(grouping.name, AttributeSettings())
        is_recorded = not (settings.probabilities or settings.estimate or settings.population)
        if is_recorded and not grouping.parts and not grouping.numeric and (pool := _pool(grouping, threshold)):
            pooled[grouping.name] = pool
            attributes[grouping.name] = settings.model_copy(update={"names": _renamed(settings.names, pool)})
    return Pooling(audit.plan.replace(attributes=attributes), pooled) if pooled else None


def _pool(grouping: Grouping, threshold: int) -> tuple[str, ...]:
    sizes = dict(zip(grouping.groups, grouping.sizes, strict=True))
    pool: list[str] = []
    for group in sorted(sizes.keys() - {grouping.reference}, key=lambda group: (sizes[group], group)):
        if sizes[group] < threshold or 0 < sum(map(sizes.__getitem__, pool)) < threshold:
            pool.append(group)
    helps = sizes[grouping.reference] >= threshold and sum(map(sizes.__getitem__, pool)) >= threshold
    return tuple(sorted(pool)) if helps else ()


def _renamed(names: Mapping[str, str], pool: tuple[str, ...]) -> dict[str, str]:
    """The auditor's names for the file's values, with those of the pooled groups changed to the pool's."""
    name = " or ".join(pool) if len(pool) <= _MOST_IN_A_NAME else f"{len(pool):,} small groups, pooled"
    keys, named_already = set(map(match_key, pool)), set(map(match_key, names))
    kept = {value: name if match_key(given) in keys else given for value, given in names.items()}
    return kept | {group: name for group in pool if match_key(group) not in named_already}

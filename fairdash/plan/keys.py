"""The keys at the top level of a plan."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, Self

from pydantic import Field

from fairdash.errors import InputError
from fairdash.formatting import CROSS
from fairdash.plan.breakdown import Segments, Stage
from fairdash.plan.file_review import FileReview
from fairdash.plan.files import FileSettings
from fairdash.plan.local_law_144 import LocalLaw144
from fairdash.plan.methods import HfmSettings, Limit, ModelSource, RepairSettings, Strategic, Survey
from fairdash.plan.preparation import DerivedColumn, Join, RowFilter, Stack
from fairdash.plan.primary import Primary
from fairdash.plan.report import ReportSettings
from fairdash.plan.roles import AttributeSettings, LabelRole, ScoreRole
from fairdash.plan.section import PlanSection, Text, Texts
from fairdash.plan.subject import Wording
from fairdash.plan.tables import CountColumns, RandomSample, Unpivot

PLAN_FORMAT = 3
WHOLE_ROW = "*"
"""As the cluster: rows that are exact copies of each other are one person."""


class PlanKeys(PlanSection):
    format: int = PLAN_FORMAT
    protected: Texts
    positive_is: Literal["favourable", "adverse"]
    features: Texts = ()
    categorical: Texts = ()
    intersections: tuple[Texts, ...] = ()
    strata: Texts = ()
    stratum_names: dict[Text, dict[Text, Text]] = {}
    controls: Texts = ()
    count: Text | None = None
    cluster: Text | None = None
    weight: Text | None = None
    identifier: Text | None = None
    min_group_size: int = Field(default=30, ge=0)
    seed: int = Field(default=0, ge=0, lt=2**31)
    score: ScoreRole | None = None
    decision: LabelRole | None = None
    outcome: LabelRole | None = None
    other_outcomes: tuple[LabelRole, ...] = ()
    other_scores: tuple[ScoreRole, ...] = ()
    attributes: dict[Text, AttributeSettings] = {}
    primary: tuple[Primary, ...] = ()
    segments: Segments | None = None
    stages: tuple[Stage, ...] = ()
    stack: tuple[Stack, ...] = ()
    join: tuple[Join, ...] = ()
    unpivot: Unpivot | None = None
    columns: dict[Text, DerivedColumn] = {}
    sample: RandomSample | None = None
    filter: dict[Text, RowFilter] = {}
    missing: dict[Text, Texts] = {}
    confirmed: dict[Text, Texts] = {}
    """For each column, what was asked about and is right as it is read: cells, or a word for the doubt."""
    model: ModelSource = ModelSource()
    file: FileSettings = FileSettings()
    limits: tuple[Limit, ...] = ()
    local_law_144: LocalLaw144 | None = None
    hfm: HfmSettings = HfmSettings()
    repair: RepairSettings = RepairSettings()
    file_review: FileReview = FileReview()
    strategic: Strategic = Strategic()
    survey: Survey | None = None
    wording: Wording = Wording()
    report: ReportSettings = ReportSettings()

    def require_protected(self, name: str, place: str) -> None:
        if name not in self.protected:
            raise InputError(f"“{name}” is named under {place}, but is not a protected attribute.")

    @property
    def high_score_is_favourable(self) -> bool:
        if self.score and self.score.higher_is:
            return self.score.higher_is == "favourable"
        high_is_positive = self.score is None or self.score.positive_when in (">=", ">")
        return high_is_positive == (self.positive_is == "favourable")

    @property
    def has_population(self) -> bool:
        """Whether who is in the file is compared with who could have been."""
        return self.sample is not None or any(settings.population for settings in self.attributes.values())

    def without_populations(self) -> Self:
        """For a part of the file, for which an outside population would be the wrong benchmark."""
        unset = {"population": {}, "population_is_sample": False}
        attributes = {name: settings.model_copy(update=unset) for name, settings in self.attributes.items()}
        return self.model_copy(update={"attributes": attributes})

    @property
    def decision_counts(self) -> CountColumns | None:
        """The columns of a count table, if the file is one."""
        return self.decision.counts if self.decision else None

    @property
    def result_columns(self) -> list[str]:
        """Those of the decision, the score and the outcome."""
        return [role.column for role in (self.decision, self.score, self.outcome) if role]

    @property
    def segment_columns(self) -> tuple[str, ...]:
        return self.segments.by if self.segments else ()

    @property
    def grouping_columns(self) -> list[str]:
        """Those that divide people up: the protected attributes, the strata and the segments."""
        return list(dict.fromkeys([*self.protected, *self.strata, *self.segment_columns]))

    @property
    def estimated_attributes(self) -> list[str]:
        return [name for name in self.protected if self.is_estimated(name)]

    def attribute_settings(self, name: str) -> AttributeSettings:
        return self.attributes.get(name, AttributeSettings())

    def is_estimated(self, attribute: str) -> bool:
        """Whether an attribute's groups, or those of any part of an intersection, were estimated and not recorded."""
        settings = filter(None, map(self.attributes.get, [attribute, *attribute.split(CROSS)]))
        return any(each.probabilities or each.estimate for each in settings)

    def columns_used(self) -> Iterable[tuple[str, str]]:
        cluster = None if self.cluster == WHOLE_ROW else self.cluster
        single = {"count": self.count, "cluster": cluster, "weight": self.weight, "identifier": self.identifier}
        yield from ((column, role) for role, column in single.items() if column)
        yield from ((column, "stratum") for column in self.strata)
        yield from ((column, "control") for column in self.controls)
        yield from ((role.column, "outcome") for role in self.other_outcomes)
        for settings in self.attributes.values():
            yield from ((column, "probability of a group") for column in settings.probabilities.values())
            if settings.place:
                yield settings.place, "place"
        yield from ((column, "feature") for column in self.features)
        yield from ((column, "column with missing values") for column in self.missing)


SectionChecks = dict[type[PlanSection], Callable[[Any, PlanKeys], None]]
"""For each kind of section, what raises `InputError` where it contradicts itself or the rest of the plan."""

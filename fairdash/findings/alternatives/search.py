"""A model that the search found and held-out people confirmed. Finding none is no finding."""

from collections.abc import Iterator

from fairdash.figures import Figures
from fairdash.findings.alternatives.gains import confirmed, finding_of
from fairdash.findings.finding import Finding


def better_models(figures: Figures) -> Iterator[Finding]:
    terms = f"The model sees no protected attribute, and the same number are {figures.words.positive} in all."
    for row in confirmed(figures, "alternative_gain"):
        yield finding_of(figures, row, alternative="a less discriminatory model", terms=terms, section="search")


OBSERVATIONS = (better_models,)

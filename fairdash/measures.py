"""Each measure as a function of plain arrays, for use without a file or a plan.

These names, their arguments and the fields of what they return are public. The modules that they come from are not.
"""

from fairdash.repair.api import fairshap
from fairdash.stats.catalogue.catalogue_measures import (
    between_group_share,
    bounded_group_loss,
    calibration_gap,
    differential_fairness,
    generalised_entropy,
    group_auc,
    group_benefit_ratio,
    min_max_ratio,
    multiaccuracy,
    subgroup_fairness,
)
from fairdash.stats.gaps.group_measures import group_rates, impact_ratio, parity_gap, stratified_odds_ratio
from fairdash.stats.individuals.additive import counterfactual_change
from fairdash.stats.individuals.distance_measures import disparate_treatment, harmonic_fairness, lipschitz_violations
from fairdash.stats.individuals.explanations import explanation_gap
from fairdash.stats.individuals.swaps import discriminative_risk
from fairdash.stats.scores.distances import score_distances
from fairdash.stats.scores.protected_share.measure import r2_prot

__all__ = [
    "between_group_share",
    "bounded_group_loss",
    "calibration_gap",
    "counterfactual_change",
    "differential_fairness",
    "discriminative_risk",
    "disparate_treatment",
    "explanation_gap",
    "fairshap",
    "generalised_entropy",
    "group_auc",
    "group_benefit_ratio",
    "group_rates",
    "harmonic_fairness",
    "impact_ratio",
    "lipschitz_violations",
    "min_max_ratio",
    "multiaccuracy",
    "parity_gap",
    "r2_prot",
    "score_distances",
    "stratified_odds_ratio",
    "subgroup_fairness",
]

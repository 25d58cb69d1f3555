"""The figures that a publication may hold. Anything that is not named here is left out of it.

Each is worked out from sums over whole cells and from nothing else. Curves, fitted models and searches are not.
"""

from fairdash.export.publication.cells import Basis
from fairdash.metrics.base import Result

_OF_A_GROUP: dict[Basis, tuple[str, ...]] = {
    "group": ("positive_rate", "favourable_rate", "mean_score", "selected_share", "excess_selected"),
    "median": ("scoring_rate",),
    "errors": ("true_positive_rate", "false_positive_rate", "false_negative_rate", "precision"),
}
_COMPARED: dict[Basis, tuple[str, ...]] = {
    "group": (
        *("rate_difference", "rate_ratio", "gap_to_best", "impact_ratio", "shortfall", "local_law_144"),
        *("score_difference", "percent_of_reference", "representation_ratio", "demographic_parity"),
        *("rate_gap_spread", "score_gap_spread"),
    ),
    "median": ("scoring_ratio",),
    "errors": ("equal_opportunity", "predictive_equality", "predictive_parity", "equalised_odds"),
    "stages": ("funnel_ratio", "stage_part"),
    "strata": ("stratified_difference", "stratified_odds_ratio", "stratum_difference", "stratified_score_difference"),
}
_BASES = {key: basis for listed in (_OF_A_GROUP, _COMPARED) for basis, keys in listed.items() for key in keys}
UNCOMPARED = frozenset(key for keys in _OF_A_GROUP.values() for key in keys)
ACROSS_SEGMENTS = ("rate_gap_spread", "score_gap_spread")
SIZES = ("unknown", "segment_size", "stage_size")

OWN_KEYS = (
    *("count", "rate", "small", "excluded", "unknown", "median", "clusters"),
    *("population_share", "guessed"),
)
"""Further keys that rest on a figure's own group alone."""
KEYS_OF_BOTH = (
    *("least", "most", "bounded"),
    *("compared_with", "se", "z", "p_z", "under_four_fifths", "decisions_to_change", "median_difference"),
    *("ratio", "ratio_low", "ratio_high", "other_side", "other_side_low", "other_side_high", "large", "segments"),
    *("pooled", "pooling", "decided", "other_rate", "other_n", "sparse", "stratum", "strata", "p_breslow_day"),
)
KEYS_OF_EVERY_GROUP = ("p_holm", "chance", "highest", "lowest", "widest", "left_out")


def basis_of(row: Result) -> Basis | None:
    """A comparison of a rate has that rate as its form."""
    if row.metric not in _BASES:
        return None
    if row.metric == "local_law_144":
        bases: dict[str | None, Basis] = {"selection": "group", "scoring": "median"}
        return bases.get(row.form)
    return _BASES[row.form] if row.form in UNCOMPARED and row.metric not in ACROSS_SEGMENTS else _BASES[row.metric]

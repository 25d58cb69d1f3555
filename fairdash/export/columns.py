"""The columns of the workbook and of the CSV downloads, in plain words."""

OF_A_TABLE = (
    "The table's own columns, unrounded, with shares and points as fractions of 1. Those marked low and high are the "
    "ends of the interval."
)

BASIC = {
    "Measure": "The measure's title. The Measures sheet says what it means.",
    "Variant": "Which form of the measure the row gives, where it has several.",
    "Attribute": "The protected attribute. Empty for all of them together.",
    "Group": "The group. Empty for a figure about the attribute as a whole.",
    "Part of the audit": "The segment, period, stage or other system that the row is for. Empty for the whole file.",
    "Value": "The figure, unrounded. Empty where it is undefined or withheld, for the reason in the note.",
    "Lower end (low)": "Of the 95% interval, or of the plausible range of a protected share.",
    "Upper end (high)": "Of the same interval or range.",
    "P-value (p)": "How often chance alone would give a difference this large. It is not adjusted.",
    "People (n)": "How many people or rows the figure rests on, and never a sum of weights.",
    "Unit": "What the value and its interval are measured in.",
    "Note": "Anything to know about this figure.",
    "Measure's key (metric)": "Its name in plans, commands and saved results.",
    "Variant's key (form)": "The same for the variant.",
}

_FURTHER = {
    "accuracy": "Accuracy",
    "affected": "People affected",
    "agreement": "Stand-in's agreement with the decisions",
    "alters_test_rows": "Adjusts each new person's inputs",
    "at_ceiling": "Sits at the ceiling",
    "audited": "Is the audited system",
    "bins": "Bands of the score",
    "chance": "Chance level",
    "change": "Change",
    "classical_se": "Classical standard error",
    "clusters": "Clusters",
    "compared_with": "Compared with",
    "count": "People counted in the rate",
    "cutoff": "Cutoff",
    "decisions_to_change": "Decisions that would change the four-fifths reading",
    "deviation": "Standard deviation between folds",
    "edge": "Score at the edge of the tail",
    "excluded": "Excluded as under 2%",
    "fewest": "Fewest people behind it",
    "fitted": "People in the fit",
    "gap": "Gap",
    "guessing": "Agreement by guessing",
    "highest": "Highest group",
    "large": "Size that counts as large",
    "left_out": "Groups left out",
    "lowest": "Lowest group",
    "most_likely": "By each person's most likely group",
    "not_shared": "People without a result from every system",
    "other_n": "People compared with",
    "other_rate": "Rate of those compared with",
    "others_count": "Favoured among the rest",
    "others_n": "People among the rest",
    "over_80": "Among people whose group is over 80% sure",
    "p_breslow_day": "P-value for the strata differing",
    "p_holm": "P-value adjusted for several tests",
    "p_same_in_strata": "P-value for the strata differing",
    "p_z": "P-value of the standard deviations test",
    "pooled": "Gap with the strata pooled",
    "pooling": "What pooling does to the gap",
    "proxy": "Proxies' strength",
    "proxy_auc": "Proxies' area under the ROC curve",
    "proxy_r2": "Share of the attribute that proxies explain",
    "raw": "Gap before controls",
    "robust_se": "Robust standard error",
    "robustness": "Strength that an omitted factor would need",
    "row": "Row of the file",
    "se": "Standard error",
    "shuffled": "With the attribute shuffled",
    "small": "Rests on a small group",
    "sparse": "Too sparse to rely on the p-value",
    "under_four_fifths": "Under four-fifths",
    "unknown": "People of unknown group",
    "widest": "Group furthest from overall",
    "withheld": "Withheld for publication",
    "z": "Standard deviations apart",
}
_OWN = {"low": "Lower end", "high": "Upper end", "p": "P-value", "n": "People"}
_ENDS = {"low": "lower end", "high": "upper end"}


def further_heading(key: str) -> str:
    """A further key of the saved result in words, then as it is saved.

    >>> further_heading("p_holm"), further_heading("change_low"), further_heading("share_selected")
    ('P-value adjusted for several tests (p_holm)', 'Change, lower end (change_low)', 'Share selected (share_selected)')
    """
    return f"{_in_words(key)} ({key})"


def _in_words(key: str) -> str:
    figure, _, end = key.rpartition("_")
    if figure and end in _ENDS:
        return f"{_in_words(figure)}, {_ENDS[end]}"
    return (_OWN | _FURTHER).get(key) or key.replace("_", " ").capitalize()

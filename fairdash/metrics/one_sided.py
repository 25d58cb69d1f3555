"""Outcomes that were seen on only one side of the decision, as when only the approved can repay."""

import numpy as np

from fairdash.metrics.context import Context, once
from fairdash.stats.inference.counts import count_people

# A few overrides among those turned away do not make their outcomes known.
_FEW_OUTCOMES_AGAINST_OTHER_SIDE = 0.1


@once("decision", "outcome")
def one_sided_outcomes(context: Context) -> str | None:
    """Why no error rate can be known, where outcomes were seen on only one side of the decision."""
    data = context.data
    if data.decision is None or data.outcome is None:
        return None
    everyone = count_people(np.zeros(len(data), np.int8), 1, data.decision, data.outcome, data.counts)
    negative, positive = everyone.share_with_outcome()
    for side, seen, unseen in (("positive", positive, negative), ("negative", negative, positive)):
        if unseen < _FEW_OUTCOMES_AGAINST_OTHER_SIDE * seen:
            return (
                f"Outcomes are known {'almost ' if unseen else ''}only for people who got the {side} decision, "
                "so nothing shows how the others would have turned out."
            )
    return None

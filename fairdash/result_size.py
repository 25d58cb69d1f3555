"""How large a saved result can be, so that whatever is written can be opened."""

from fairdash.data.dataset import Dataset
from fairdash.data.roles.segments import read_segments
from fairdash.errors import InputError

MAX_RESULT_BYTES = 200_000_000
"""Opening a result takes some twenty times its size in memory."""
# What one group's figures take in one part of an audit, measured and rounded up.
_BYTES_OF_DECISIONS, _BYTES_OF_SCORES, _BYTES_OF_OUTCOMES = 3_200, 2_000, 5_500
_LIMIT = f"a saved result can have {MAX_RESULT_BYTES // 10**6} MB at most"
_REMEDY = "Merge small groups or segments, drop an intersection, or audit a few segments at a time with a filter."


def expected_bytes(data: Dataset) -> int:
    plan = data.plan
    parts = 1 + sum(len(one.labels) for one in read_segments(data)) + len(plan.stages) + len(plan.other_scores)
    each = (
        _BYTES_OF_DECISIONS * (data.decision is not None)
        + _BYTES_OF_SCORES * (data.score is not None)
        + _BYTES_OF_OUTCOMES * (data.decision is not None and data.outcome is not None)
    )
    return sum(len(grouping.labels) for grouping in data.groupings) * parts * each


def check_expected_size(data: Dataset) -> None:
    """Refuse, before anything is computed, a plan whose result could not be saved."""
    if (size := expected_bytes(data)) > MAX_RESULT_BYTES:
        groups = sum(len(grouping.labels) for grouping in data.groupings)
        raise InputError(
            f"Figures for {groups:,} groups in every part of this audit would take about {size // 10**6:,} MB, and "
            f"{_LIMIT}. {_REMEDY}"
        )


def check_size_to_save(size: int) -> None:
    if size > MAX_RESULT_BYTES:
        raise InputError(f"This result takes {size // 10**6:,} MB, and {_LIMIT}. {_REMEDY}")


def check_size_to_open(size: int) -> None:
    if size > MAX_RESULT_BYTES:
        raise InputError(f"This file is too large: {_LIMIT}. Check that it is not the data.")

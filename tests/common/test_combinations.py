import zlib

import pytest

from tests.common.checks import check_combination
from tests.common.studies import DIRECTIONS, features, pairs, some_pairs

EVERY_DAY = some_pairs(10)
REFUSED = {
    ("count_table", "outcome"): "does not say which people had which outcome",
    ("local_law_144", "probabilities"): "need each person's recorded category",
}
"""Pairs that cannot be audited, each with words of its reason."""


def _direction(names):
    return DIRECTIONS[zlib.crc32(repr(names).encode()) % 2]


@pytest.mark.parametrize("feature", features())
def test_a_feature_alone(feature, tmp_path):
    assert check_combination([feature], _direction(feature), tmp_path) is None


@pytest.mark.parametrize(
    "pair", [pytest.param(pair, marks=() if pair in EVERY_DAY else pytest.mark.slow) for pair in pairs()], ids="+".join
)
def test_two_features_together(pair, tmp_path):
    refusal = check_combination(pair, _direction(pair), tmp_path)
    assert REFUSED[pair] in refusal if pair in REFUSED else refusal is None

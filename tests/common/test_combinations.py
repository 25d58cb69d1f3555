"""Every feature alone, and half of the pairs. The other half has a file of its own, so that two workers share them."""

import pytest

from tests.common.checks import check_combination, check_pair
from tests.common.studies import features, pairs, some_pairs

EVERY_DAY = some_pairs(12)


@pytest.mark.parametrize("feature", features())
def test_a_feature_alone(feature, tmp_path):
    assert check_combination([feature], tmp_path) is None


@pytest.mark.parametrize("pair", EVERY_DAY, ids="+".join)
def test_a_sample_of_pairs(pair, tmp_path):
    check_pair(pair, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("pair", pairs()[::2], ids="+".join)
def test_half_of_all_pairs(pair, tmp_path):
    check_pair(pair, tmp_path)

import pytest

from tests.common.checks import check_pair
from tests.common.studies import pairs


@pytest.mark.slow
@pytest.mark.parametrize("pair", pairs()[1::2], ids="+".join)
def test_the_other_half_of_all_pairs(pair, tmp_path):
    check_pair(pair, tmp_path)

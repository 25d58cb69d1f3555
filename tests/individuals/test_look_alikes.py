import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fairdash import InputError
from fairdash.engine.batch import open_context
from fairdash.metrics.individuals.look_alikes import closest_pairs_decided_differently, look_up
from fairdash.views.individuals.hfm import closest_pairs_blocks, pair_blocks

PLAN = {
    "protected": ["race"],
    "positive_is": "adverse",
    "features": ["x", "y"],
    "score": {"column": "score", "cutoff": 5},
    "filter": {"site": ["north"]},
}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    columns = {name: random.integers(11, size=200) for name in ("x", "y", "score")}
    return pd.DataFrame(columns).assign(
        race=["", *random.choice(list("abc"), 199)], site=np.where(np.arange(200) % 9 == 1, "south", "north")
    )


@pytest.fixture(scope="module")
def context(frame):
    with open_context(frame, PLAN) as opened:
        yield opened


def test_every_row_gets_a_nearest_look_alike_and_a_true_count_of_its_twins(frame, context):
    kept = frame[(frame["site"] == "north") & (frame["race"] != "")]
    for index, person in kept.iterrows():
        pair, others = look_up(context, "race", index + 1), kept[kept["race"] != person["race"]]
        distances = pd.Series(cdist([[person["x"], person["y"]]], others[["x", "y"]])[0] / 10, others.index)
        assert pair.distance == pytest.approx(distances.min()) == distances[pair.look_alike.row - 1]
        twins = others[
            (others["x"] == int(pair.look_alike.cells["x"])) & (others["y"] == int(pair.look_alike.cells["y"]))
        ]
        assert pair.equally_alike == len(twins)
        assert pair.decided_otherwise == ((twins["score"] >= 5) != (person["score"] >= 5)).sum()
        assert pair.person.decision == ("Adverse" if person["score"] >= 5 else "Favourable")


def test_the_listed_pairs_are_the_nearest_with_wholly_different_decisions(context):
    pairs = closest_pairs_decided_differently(context, "race")
    assert len({frozenset([pair.person.row, pair.look_alike.row]) for pair in pairs}) == 10
    assert all(pair.decided_otherwise == pair.equally_alike and pair.distance == 0 for pair in pairs)
    assert closest_pairs_blocks(pairs, "race")[0].text()[0][0].startswith(f"Row {pairs[0].person.row} ")
    assert "have the same features" in pair_blocks(pairs[0])[0].text


@pytest.mark.parametrize(("row", "reason"), [(1, "no known"), (2, "left out"), (200, "left out"), (201, "1 to 200")])
def test_a_row_that_has_no_look_alike_says_why(context, row, reason):
    with pytest.raises(InputError, match=reason):
        look_up(context, "race", row)

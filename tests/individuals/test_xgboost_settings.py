"""Genuine models whose files do not say how they were run, and faults that are not the file's."""

import os
import signal
import sys

import numpy as np
import pytest
import xgboost
from scipy import sparse

from fairdash import run_audit
from fairdash.errors import InputError
from fairdash.models.loading import system_from_bytes

DR = "discriminative_risk"
INPUTS = ["sex", "age", "income"]
BINARY = {"objective": "binary:logistic", "nthread": 1}


def stopped_early(people):
    train, held = (xgboost.DMatrix(part[INPUTS], part["repaid"]) for part in (people[:150], people[150:]))
    booster = xgboost.train(BINARY, train, 60, evals=[(held, "held")], early_stopping_rounds=8, verbose_eval=False)
    return booster, lambda rows: booster.inplace_predict(rows[INPUTS], (0, booster.best_iteration + 1)), "best round"


def coded_missing(people):
    people.loc[(people["repaid"] == 1) & (people.index % 3 == 0), "income"] = -999
    booster = xgboost.train(BINARY, xgboost.DMatrix(people[INPUTS], people["repaid"], missing=-999), 10)
    return booster, lambda rows: booster.inplace_predict(rows[INPUTS], missing=-999), "-999 as missing"


def trained_sparse(people):
    def matrix(rows):
        return xgboost.DMatrix(sparse.csr_matrix(rows[INPUTS].to_numpy(float)), rows["repaid"], feature_names=INPUTS)

    booster = xgboost.train(BINARY, matrix(people), 10)
    return booster, lambda rows: booster.predict(matrix(rows)), "sparse"


def softmax(people):
    model = xgboost.XGBClassifier(objective="multi:softmax", n_estimators=10, n_jobs=1)
    model.fit(people[INPUTS], people["repaid"] * (1 + (people["age"] > 70)))
    return model.get_booster(), lambda rows: model.predict_proba(rows[INPUTS])[:, 1], "each class's probability"


def margins(people):
    booster = xgboost.train(BINARY, xgboost.DMatrix(people[INPUTS], people["repaid"]), 10)
    return booster, lambda rows: booster.inplace_predict(rows[INPUTS], predict_type="margin"), "raw margin"


@pytest.fixture
def coded(people, plan):
    return people.assign(sex=(people["sex"] == "M").astype(int)), plan.replace(protected="sex")


@pytest.mark.slow
@pytest.mark.parametrize("train", [stopped_early, coded_missing, trained_sparse, softmax, margins])
def test_the_way_that_reproduces_the_file_is_found_and_stated(coded, by_hand, train):
    people, plan = coded
    booster, score, words = train(people)
    people["score"] = score(people)
    audit = run_audit(people, plan, booster, only=[DR])
    assert audit.find(DR, "all_groups", "sex").value == pytest.approx(by_hand(people, "sex", lambda r: score(r) >= 0.5))
    shift = np.abs(score(people.assign(sex=1 - people["sex"])) - score(people)).mean()
    assert audit.find(DR, "score_shift", "sex").value == pytest.approx(shift, rel=1e-4) and shift > 0
    assert words in " ".join(audit.detail(f"{DR}_checks")["note"])


def test_another_model_is_still_refused_with_what_to_ask(coded):
    people, plan = coded
    with pytest.raises(InputError, match=r"does not reproduce .* rescaled or calibrated"):
        run_audit(people, plan, margins(people)[0], only=[DR])


@pytest.mark.skipif(sys.platform == "win32", reason="ends a process with a signal")
def test_a_killed_child_is_not_a_damaged_file(coded):
    with system_from_bytes(bytes(margins(coded[0])[0].save_raw("json")), "m.json") as model:
        pid = model.child.pid
        os.kill(pid, signal.SIGSTOP)
        pending = [pid]

        def kill_once(share):
            if pending:
                os.kill(pending.pop(), signal.SIGKILL)

        with pytest.raises(InputError, match=r"stopped from outside .* memory") as refusal:
            model.child.predict([np.zeros((1, 3), np.float32)], kill_once)
    assert "damaged" not in str(refusal.value)


@pytest.mark.parametrize(
    ("library", "content", "remedy"), [("xgboost", b"{}", "brew install libomp"), ("onnx", b"\x08", "optional extra")]
)
def test_a_missing_library_is_not_a_damaged_file(tmp_path, monkeypatch, library, content, remedy):
    (tmp_path / f"{library}.py").write_text("raise OSError('Library not loaded')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match=remedy):
        system_from_bytes(content, "model")

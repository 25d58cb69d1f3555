import gc
import json
import os
import pickle
import signal
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fairdash.engine.batch import run_audit
from fairdash.errors import InputError
from fairdash.models import child
from fairdash.models.loading import system_from_bytes
from fairdash.progress import CancelledError, ignore_progress

INPUTS = ["sex", "race", "age", "income", "job"]
ONE_ROW = [np.zeros((1, 2), np.float32)]
posix = pytest.mark.skipif(sys.platform == "win32", reason="stops a process with a signal")


def race_risk(people, plan, model):
    return (
        run_audit(people, plan, model, only=["discriminative_risk"])
        .find("discriminative_risk", "all_groups", "race")
        .value
    )


@pytest.fixture(scope="module")
def small_model():
    return bytes(xgboost.train({"nthread": 1}, xgboost.DMatrix(np.eye(2), [0, 1]), 1).save_raw("json"))


@pytest.mark.parametrize("saved_as", ["json", "ubj one-hot", "booster with accents", "classifier"])
def test_xgboost_models_score_as_xgboost_does(people, plan, by_hand, saved_as, tmp_path):
    if "accents" in saved_as:
        people["race"] = people["race"].map({"A": "Żółty", "B": "Bé", "C": "C"})
    # Unless the names are lost, the model's own order of categories must be followed.
    kinds = {c: pd.CategoricalDtype(sorted(set(people[c]), reverse=saved_as == "json")) for c in ("sex", "race", "job")}

    def encoded(rows):
        typed = rows[INPUTS].astype(kinds)
        return pd.get_dummies(typed) if "one-hot" in saved_as else typed

    model = xgboost.XGBClassifier(n_estimators=10, enable_categorical=True, n_jobs=1).fit(
        encoded(people), people["repaid"]
    )
    people["score"] = model.predict_proba(encoded(people))[:, 1]
    people.to_csv(tmp_path / "people.csv", index=False)
    given = {"classifier": model, "booster with accents": model.get_booster()}.get(saved_as)
    given = given or system_from_bytes(bytes(model.get_booster().save_raw(saved_as.split()[0])), "model")
    expected = by_hand(people, "race", lambda rows: model.predict(encoded(rows)))
    assert race_risk(tmp_path / "people.csv", plan, given) == pytest.approx(expected)
    assert expected > 0


def test_a_model_for_another_file_names_what_is_missing(people, plan):
    rows = pd.DataFrame({"income": [0, 1], "postcode": [1, 0]})
    with pytest.raises(InputError, match="needs “postcode”"):
        race_risk(people, plan, xgboost.train({"nthread": 1}, xgboost.DMatrix(rows, [0, 1]), 1))


def test_an_onnx_pipeline_with_text_inputs(people, plan, by_hand):
    pytest.importorskip("onnxruntime")
    skl2onnx = pytest.importorskip("skl2onnx")
    columns = ["income", "race", "sex"]
    encode = make_column_transformer((OneHotEncoder(), ["race", "sex"]), remainder="passthrough")
    model = make_pipeline(encode, LogisticRegression(max_iter=500)).fit(people[columns], people["repaid"])
    people["score"] = model.predict_proba(people[columns])[:, 1]
    types = skl2onnx.common.data_types
    inputs = [(c, (types.FloatTensorType if c == "income" else types.StringTensorType)([None, 1])) for c in columns]
    system = system_from_bytes(skl2onnx.convert_sklearn(model, initial_types=inputs).SerializeToString(), "m.onnx")
    assert race_risk(people, plan, system) == pytest.approx(
        by_hand(people, "race", lambda r: model.predict(r[columns]))
    )


def linear_onnx(weights, **tensor_fields):
    pytest.importorskip("onnxruntime")
    onnx = pytest.importorskip("onnx")
    tensor = onnx.numpy_helper.from_array(np.float32(weights)[:, None], "w")
    tensor.MergeFrom(onnx.TensorProto(**tensor_fields))
    x, y = (onnx.helper.make_tensor_value_info(n, 1, [None, size]) for n, size in (("x", len(weights)), ("y", 1)))
    graph = onnx.helper.make_graph([onnx.helper.make_node("MatMul", ["x", "w"], ["y"])], "linear", [x], [y], [tensor])
    return onnx.helper.make_model(
        graph, ir_version=9, opset_imports=[onnx.helper.make_opsetid("", 17)]
    ).SerializeToString()


def test_an_onnx_model_of_one_unnamed_matrix(people, plan, by_hand):
    people["race"] = people["race"].map({"A": 0, "B": 1, "C": 2})
    people["score"] = 0.1 * people["race"] + 0.005 * people["income"]
    system = system_from_bytes(linear_onnx([0.1, 0.005]), "m.onnx")
    expected = by_hand(people, "race", lambda rows: 0.1 * rows["race"] + 0.005 * rows["income"] >= 0.5)
    assert race_risk(people, plan.replace(protected="race", features="income"), system) == pytest.approx(expected)
    with pytest.raises(InputError, match="takes 2 unnamed inputs"):
        race_risk(people, plan, system)


def test_onnx_that_points_to_other_files_is_refused():
    content = linear_onnx([1.0], data_location=1, external_data=[{"key": "location", "value": "weights.bin"}])
    with pytest.raises(InputError, match="other files"):
        system_from_bytes(content, "m.onnx")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (pickle.dumps([1]), "renamed.json", "can run any code"),
        (pickle.dumps([1], protocol=0), "old.pkl", "can run any code"),
        (b"PK\x03\x04", "model.skops", "can run any code"),
        (b"", "model.json", "is empty"),
        (b"age,sex\n1,F", "data.csv", "not a model"),
        (b'{"learner": {"attrib', "cut.json", "damaged"),
        (b"\x08\x07 not onnx", "model.onnx", "damaged|optional extra"),
    ],
)
def test_what_is_not_a_model_gets_a_reason(content, name, message):
    with pytest.raises(InputError, match=message):
        system_from_bytes(content, name)


def test_a_tree_that_points_outside_itself_gives_a_message_and_prints_nothing(small_model, capfd):
    damaged = json.loads(small_model)
    damaged["learner"]["gradient_booster"]["model"]["trees"][0] |= {
        "left_children": [10**9],
        "right_children": [10**9 + 1],
    }
    with pytest.raises(InputError, match="damaged"):
        system_from_bytes(json.dumps(damaged).encode(), "m.json").child.predict(ONE_ROW, ignore_progress)
    assert capfd.readouterr() == ("", "")


@posix
def test_the_child_ends_on_hang_cancel_close_and_collection_and_restarts_when_asked(small_model, monkeypatch):
    def cancel(share):
        raise CancelledError

    def ended_by(action):
        assert process.predict(ONE_ROW, ignore_progress) == expected
        pid = process.pid
        os.kill(pid, signal.SIGSTOP)
        action()
        return not psutil.pid_exists(pid)

    def hang():
        with monkeypatch.context() as patch, pytest.raises(InputError, match="no answer"):
            patch.setattr(child, "PATIENCE_SECONDS", 0.2)
            process.predict(ONE_ROW, ignore_progress)

    def forget():
        nonlocal process
        process = None
        gc.collect()

    def cancelled():
        with pytest.raises(CancelledError):
            process.predict(ONE_ROW, cancel)

    expected = xgboost.Booster(model_file=bytearray(small_model)).inplace_predict(ONE_ROW[0])
    process = system_from_bytes(small_model, "m.json").child
    assert ended_by(hang)
    assert ended_by(cancelled)
    assert ended_by(lambda: process.close())
    assert ended_by(forget)

"""The program that opens an uploaded model, run apart because a damaged model can crash whatever loads it.

It imports nothing from fairdash, and speaks only JSON and plain arrays, so nothing it sends can run in the server.
"""

import contextlib
import faulthandler
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

MEMORY_LIMIT = 4 * 2**30

Message = tuple[dict[str, Any], list[NDArray[Any]]]
_Predict = Callable[[list[NDArray[Any]], dict[str, Any]], NDArray[Any]]


class LibraryError(Exception):
    """The library that reads this kind of model cannot be loaded, which is no fault of the model."""


def send(pipe: IO[bytes], header: dict[str, Any], arrays: Sequence[NDArray[Any]] = ()) -> None:
    parts = [io.BytesIO() for _ in arrays]
    for part, array in zip(parts, arrays, strict=True):
        np.save(part, array, allow_pickle=False)
    pipe.write(json.dumps([header, [part.tell() for part in parts]]).encode() + b"\n")
    pipe.writelines(part.getbuffer() for part in parts)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message:
    line = pipe.readline()
    if not line:
        raise EOFError
    header, sizes = json.loads(line)
    return header, [np.load(io.BytesIO(pipe.read(size)), allow_pickle=False) for size in sizes]


def _open_xgboost(content: bytes) -> tuple[dict[str, Any], _Predict]:
    # XGBoost imports these if it can, which would triple the time and memory that this process takes to start.
    sys.modules.update(dict.fromkeys(["sklearn", "pandas"]))  # type: ignore[arg-type]
    try:
        import xgboost
    except (ImportError, OSError, ValueError) as error:
        raise LibraryError from error

    booster = xgboost.Booster(model_file=bytearray(content.removeprefix(b"\xef\xbb\xbf").strip(b" \r\n")))
    learner = json.loads(booster.save_raw("json"))["learner"]
    trees, best = learner["gradient_booster"], booster.attr("best_iteration")
    encodings = trees.get("gbtree", trees).get("model", {}).get("cats", {}).get("enc", [])
    # A model that fairdash trained lists its categories among its attributes.
    listed = json.loads(booster.attr("categories") or "[]")
    about = {
        "width": booster.num_features(),
        "names": booster.feature_names,
        "types": booster.feature_types,
        "categories": [_category_names(encoding) for encoding in encodings] or listed,
        "objective": learner["objective"]["name"],
        "best_round": None if best is None else int(best) + 1,
    }
    # The scikit-learn wrapper predicts from its best round, and a bare booster from its last.
    usual_rounds = about["best_round"] if booster.attr("scikit_learn") else None

    def predict(arrays: list[NDArray[Any]], options: dict[str, Any]) -> NDArray[Any]:
        rows, output = arrays[0], options.get("output", "usual")
        if options.get("missing") is not None:
            rows = np.where(rows == options["missing"], np.float32("nan"), rows)
        if trees["name"] == "gblinear":
            answer = booster.predict(xgboost.DMatrix(rows), output_margin=output != "usual", validate_features=False)
        else:
            last = options.get("rounds") or usual_rounds or 0  # To XGBoost, 0 means all of them.
            kind = "value" if output == "usual" else "margin"
            answer = booster.inplace_predict(
                rows, iteration_range=(0, last), predict_type=kind, validate_features=False
            )
        if output == "probabilities":
            odds = np.exp(answer - answer.max(axis=1, keepdims=True))
            return odds / odds.sum(axis=1, keepdims=True)
        return answer

    return about, predict


def _category_names(encoding: dict[str, Any]) -> list[str]:
    if "offsets" not in encoding:
        return [str(value) for value in encoding["values"]]
    text = bytes(value % 256 for value in encoding["values"])
    # XGBoost 3.2 counts characters but stores bytes, so names beyond ASCII come back cut in the wrong places.
    return [text[a:b].decode() for a, b in pairwise(encoding["offsets"])] if text.isascii() else []


def _open_onnx(content: bytes) -> tuple[dict[str, Any], _Predict]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnx
        import onnxruntime
    except (ImportError, OSError) as error:
        raise LibraryError from error

    tensors = (part for part in _parts(onnx.load_model_from_string(content)) if isinstance(part, onnx.TensorProto))
    if any(tensor.data_location == onnx.TensorProto.EXTERNAL for tensor in tensors):
        raise PermissionError
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    inputs = session.get_inputs()
    outputs = session.get_outputs()
    # A classifier gives labels and then probabilities, which say more.
    wanted = next((output for output in outputs if "float" in output.type or "double" in output.type), outputs[0])

    def run(arrays: list[NDArray[Any]]) -> NDArray[Any]:
        feed = {
            spec.name: array.astype(object) if array.dtype.kind == "U" else array
            for spec, array in zip(inputs, arrays, strict=True)
        }
        (answer,) = session.run([wanted.name], feed)
        if isinstance(answer, list):
            return np.array([list(by_class.values()) for by_class in answer])
        return answer.astype(str) if answer.dtype == object else answer

    def run_singly(arrays: list[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([run([array[row : row + 1] for array in arrays]) for row in range(len(arrays[0]))])

    about = {"inputs": [{"name": spec.name, "type": spec.type, "shape": spec.shape} for spec in inputs]}
    predict = run_singly if inputs[0].shape[:1] == [1] else run
    return about, lambda arrays, options: predict(arrays)


def _parts(message: Any) -> Iterator[Any]:
    """Every message within a protocol buffer: a tensor can hide in a subgraph, a function or a sparse constant."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(part)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        # A core dump would put the model and the rows on disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # Already lower.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))


def main() -> None:
    _limit_resources()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    try:
        while True:
            header, arrays = receive(sys.stdin.buffer)
            # Ends a hung model even when the server that would have ended it is gone.
            faulthandler.dump_traceback_later(2 * header["patience"], exit=True)
            if "kind" in header:
                about, predict = {"XGBoost": _open_xgboost, "ONNX": _open_onnx}[header["kind"]](arrays[0].tobytes())
                send(replies, about)
            else:
                send(replies, {}, [np.asarray(predict(arrays, header["options"]))])
            faulthandler.cancel_dump_traceback_later()
    except Exception as error:  # noqa: BLE001 - a foreign model can fail in any way, and the server reports each
        send(replies, {"error": type(error).__name__, "detail": str(error)})


if __name__ == "__main__":
    main()

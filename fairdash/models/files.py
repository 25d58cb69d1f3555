"""Uploaded XGBoost and ONNX models: which columns they read, and how those become arrays."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairdash.arrays import FloatArray
from fairdash.data.columns.values import cell_key
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.formatting import join_words
from fairdash.models.base import Model, Scorer
from fairdash.models.child import ChildProcess
from fairdash.models.columns import (
    as_categories,
    as_numbers,
    columns_by_count,
    columns_by_name,
    find_column,
    refuse_missing,
)
from fairdash.plan import Plan

_Encode = Callable[[pd.DataFrame], list[NDArray[Any]]]
_MISSING_CODES = (-999, -9999, -99999, -99, -9, -1, 999, 9999, 99999)
_ONNX_TYPES = {"float": "float32", "double": "float64", "int64": "int64", "int32": "int32", "bool": "bool"}


class ModelFile(Model):
    def __init__(self, content: bytes, name: str, kind: Literal["XGBoost", "ONNX"]) -> None:
        self.description = f"{kind} model “{name}”"
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.content = content
        self.child = ChildProcess(content, name, kind)
        self._fit = _xgboost_inputs if kind == "XGBoost" else _onnx_inputs
        self._kind = kind
        if kind == "XGBoost":
            self.likely_causes = (
                "Ask whether its scores were rescaled or calibrated afterwards, whether only some of its trees were "
                "used, and how categories and missing values were coded. A probe file needs none of that."
            )

    def close(self) -> None:
        self.child.close()

    def scorer(self, table: Table, plan: Plan) -> Scorer:
        inputs, encode = self._fit(self.child.about, table, plan, self.description)
        return Scorer(inputs, lambda rows, progress: self.child.predict(encode(rows), progress))

    def other_ways(self, usual: Scorer, table: Table, plan: Plan) -> Iterator[Scorer]:
        if self._kind != "XGBoost":
            return
        about, numbers = self.child.about, usual.inputs.select_dtypes("number").to_numpy()
        encode = self._fit(about, table, plan, self.description)[1]
        rounds: dict[int | None, str] = {None: ""}
        if about["best_round"] is not None:
            rounds[about["best_round"]] = f"stopping at its best round, {about['best_round']:,}"
        missing: dict[int | None, str] = {None: ""}
        missing |= {code: f"reading {code} as missing" for code in _MISSING_CODES if (numbers == code).any()}
        missing[0] = "reading 0 as missing, as in a sparse matrix"
        outputs = {"usual": "", "margin": "giving its raw margin"}
        if about["objective"] == "multi:softmax":
            outputs["probabilities"] = "giving each class's probability"

        def scorer(options: dict[str, Any], how: str) -> Scorer:
            note = f"It does so when {how}, and is run that way throughout."
            return Scorer(
                usual.inputs, lambda rows, progress: self.child.predict(encode(rows), progress, options), note
            )

        for output, code, last in product(outputs, missing, rounds):
            if how := join_words(filter(None, [rounds[last], missing[code], outputs[output]])):
                yield scorer({"rounds": last, "missing": code, "output": output}, how)


def _xgboost_inputs(about: dict[str, Any], table: Table, plan: Plan, description: str) -> tuple[pd.DataFrame, _Encode]:
    names = about["names"] or columns_by_count(table, plan, about["width"], description)
    inputs: dict[str, Any] = {}
    # For each input of the model: its column and, if that holds categories, the number that stands for each.
    sources: list[tuple[str, FloatArray | None]] = []
    missing = []
    for position, name in enumerate(names):
        column = find_column(table, name)
        if column and about["types"] and about["types"][position] == "c":
            inputs[column] = as_categories(table, column)
            known = about["categories"][position] if about["categories"] else []
            sources.append((column, _category_codes(inputs[column].categories, known)))
        elif column:
            inputs[column] = as_numbers(table, column)
            sources.append((column, None))
        elif column := _one_hot_source(table, name, names):
            inputs[column] = as_categories(table, column)
            level = cell_key(name[len(column) + 1 :])
            sources.append((column, np.array([cell_key(label) == level for label in inputs[column].categories], float)))
        else:
            missing.append(name)
    refuse_missing(description, missing)

    def encode(rows: pd.DataFrame) -> list[NDArray[Any]]:
        matrix = np.empty((len(rows), len(sources)), np.float32)
        with np.errstate(over="ignore"):
            for position, (column, codes) in enumerate(sources):
                matrix[:, position] = rows[column] if codes is None else codes[rows[column].cat.codes]
        return [matrix]

    return pd.DataFrame(inputs), encode


def _category_codes(labels: Sequence[str], known: Sequence[str]) -> FloatArray:
    """Each label's code in the model, NaN (missing) for one that it never met.

    A model that stores no names is assumed to have had the file's, sorted as pandas does. If that is wrong it will
    not reproduce the file's scores, and is refused.
    """
    if not known:
        known = list(filter(None, labels))
        known.sort(key=float if pd.to_numeric(pd.Series(known), errors="coerce").notna().all() else str)
    exact = {name: code for code, name in enumerate(known)}
    loose = {cell_key(name): code for name, code in exact.items()}
    return np.array([exact.get(label, loose.get(cell_key(label), np.nan)) for label in labels], float)


def _one_hot_source(table: Table, name: str, names: Sequence[str]) -> str | None:
    """The column behind an input such as "race_Asian", as `pandas.get_dummies` names them."""
    candidates = [column for column in table.columns if name.startswith(f"{column}_") and column not in names]
    return max(candidates, key=len, default=None)


def _onnx_inputs(about: dict[str, Any], table: Table, plan: Plan, description: str) -> tuple[pd.DataFrame, _Encode]:
    specs = about["inputs"]
    if len(specs) == 1 and len(specs[0]["shape"]) == 2 and find_column(table, specs[0]["name"]) is None:
        width = specs[0]["shape"][1]
        width = width if isinstance(width, int) else len(plan.features + plan.protected)
        fed = [columns_by_count(table, plan, width, description)]
    else:
        fed = [[column] for column in columns_by_name(table, [spec["name"] for spec in specs], description)]
    kinds = [spec["type"].removeprefix("tensor(").removesuffix(")") for spec in specs]
    inputs: dict[str, Any] = {}
    for columns, kind in zip(fed, kinds, strict=True):
        if kind != "string" and kind not in _ONNX_TYPES:
            raise InputError(f"The {description} takes an input of type {kind}. fairdash can give numbers and text.")
        for column in columns:
            inputs[column] = as_categories(table, column) if kind == "string" else as_numbers(table, column)
            if kind in ("int64", "int32", "bool") and (gaps := np.flatnonzero(~np.isfinite(inputs[column]))).size:
                raise InputError(
                    f"The {description} needs a whole number in “{column}”, but {table.place(gaps[0])} has none."
                )

    def encode(rows: pd.DataFrame) -> list[NDArray[Any]]:
        arrays = [
            rows[columns].to_numpy().astype(_ONNX_TYPES.get(kind, str))
            for columns, kind in zip(fed, kinds, strict=True)
        ]
        return [array[:, 0] if len(spec["shape"]) == 1 else array for array, spec in zip(arrays, specs, strict=True)]

    return pd.DataFrame(inputs), encode

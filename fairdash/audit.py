"""An audit: everything that pages and reports show, and its saved form."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from fairdash.data.checking.statements import Subject
from fairdash.data.summary import InputSummary
from fairdash.errors import InputError
from fairdash.figures import Figures
from fairdash.findings import Finding, findings
from fairdash.format_1 import supporting_figures
from fairdash.limits import Assessment, assess
from fairdash.metrics.base import Detail, Result
from fairdash.metrics.privacy import Withholding, with_stand_ins
from fairdash.plan import Plan

RESULT_FORMAT = 3
MAX_RESULT_BYTES = 200_000_000
"""Opening a result takes some twenty times its size in memory."""
RESULT_KEYS = ("metric", "form", "attribute", "group", "value", "low", "high", "p", "n", "note")


@dataclass(frozen=True, kw_only=True)
class Audit(Figures):
    """The figures for one file under one plan, and what they show. It holds no individual's row."""

    format: int = RESULT_FORMAT
    """A reopened result keeps the format that it was saved in, and is saved again unchanged."""
    saved_limits: tuple[dict[str, Any], ...] | None = field(default=None, compare=False, repr=False)
    """The readings of its limits as a reopened result's file gives them, for verifying."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What the figures show, in the order shown. A reopened result gives those that it was saved with."""
        return tuple(findings(self))

    @property
    def limits(self) -> list[Assessment]:
        """Each figure that one of the plan's limits covers, read as within, beyond or inconclusive."""
        return assess(self.plan.limits, self.results, self.unfinished)

    def _rows(self) -> list[dict[str, Any]]:
        rows = [_saved_row(result) for result in self.results]
        blank = dict.fromkeys(RESULT_KEYS)
        return rows + [blank | {"metric": key, "note": why, "skipped": True} for key, why in self.skipped.items()]

    def to_frame(self) -> pd.DataFrame:
        """One row per figure, with the columns of the saved result."""
        rows = self._rows()
        return pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(RESULT_KEYS))

    def to_dict(self) -> dict[str, Any]:
        saved_input = _INPUT.dump_python(self.input, mode="json")
        return (
            {
                "format": self.format,
                "input": self.withheld.without_stand_ins(saved_input) if self.withheld else saved_input,
                "plan": self.plan.to_dict() | {"format": self.format},
                "versions": dict(self.versions),
                "results": self._rows(),
                "limits": [_saved_assessment(assessment) for assessment in self.limits],
                "computed": list(self.computed),
                "unfinished": list(self.unfinished),
                "details": [_saved_detail(detail) for detail in self.details],
            }
            | self._since_format_1()
            | self._for_publication()
        )

    def _since_format_1(self) -> dict[str, Any]:
        if self.format == 1:
            return {}
        supporting = {"supporting": [_saved_row(row) for row in self.supporting]} if self.supporting else {}
        return {"findings": [_saved_finding(finding) for finding in self.findings]} | supporting

    def _for_publication(self) -> dict[str, Any]:
        """Keys that are saved only where there is something to say, which leaves a format 1 result as it was."""
        subjects = _SUBJECTS.dump_python(dict(self.subjects), mode="json")
        withheld = _WITHHELD.dump_python(self.withheld, mode="json")
        return {key: value for key, value in (("subjects", subjects), ("withheld", withheld)) if value}

    def to_json(self) -> str:
        """Strict JSON with one figure to a line, so that two results can be compared as text."""

        def dump(value: object) -> str:
            return json.dumps(value, ensure_ascii=False, allow_nan=False)

        def part(key: str, value: Any) -> str:
            if key in ("results", "details", "limits", "findings", "supporting") and value:
                return f'"{key}": [\n' + ",\n".join(map(dump, value)) + "\n]"
            return f'"{key}": {dump(value)}'

        return "{" + ",\n".join(part(key, value) for key, value in self.to_dict().items()) + "}\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Audit:
        """Reopen a saved result."""
        _check_size(len(text))
        try:
            saved = json.loads(text)
            if saved["format"] not in range(1, RESULT_FORMAT + 1):
                raise InputError(
                    f"This result has format {saved['format']}; this version of fairdash reads formats 1 to "
                    f"{RESULT_FORMAT}."
                )
            figures = [row for row in saved["results"] if not row.get("skipped")]
            audit = cls(
                format=saved["format"],
                input=_INPUT.validate_python(with_stand_ins(saved["input"]) if "withheld" in saved else saved["input"]),
                plan=Plan(**saved["plan"]),
                versions=TypeAdapter(dict[str, str]).validate_python(saved["versions"]),
                results=_RESULTS.validate_python([_nest_further_keys(row) for row in figures]),
                supporting=_RESULTS.validate_python([_nest_further_keys(row) for row in saved.get("supporting", ())]),
                details=tuple(Detail(**detail) for detail in saved.get("details", ())),
                skipped={str(row["metric"]): str(row["note"]) for row in saved["results"] if row.get("skipped")},
                computed=tuple(saved.get("computed") or dict.fromkeys(row["metric"] for row in figures)),
                saved_limits=_LIMITS.validate_python(saved.get("limits", ())),
                unfinished=tuple(saved.get("unfinished", ())),
                subjects=_SUBJECTS.validate_python(saved.get("subjects", {})),
                withheld=_WITHHELD.validate_python(saved.get("withheld")),
            )
            if audit.format == 1:
                return replace(audit, supporting=supporting_figures(audit))
            # Kept where the property would cache them, so that any changed copy of the audit draws its own afresh.
            vars(audit)["findings"] = _reopened_findings(audit, saved["findings"])
            return audit
        except InputError:
            raise
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        except KeyError as error:
            cause = f"it has no {error}"
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            cause = str(error)
        raise InputError(f"This is not a result saved by fairdash, or it is damaged ({cause}).")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Audit:
        try:
            _check_size(Path(path).stat().st_size)
            return cls.from_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"The result “{path}” cannot be opened: {error.strerror}.") from None


_INPUT = TypeAdapter(InputSummary)
_FINDING = TypeAdapter(Finding)
_FINDING_KEYS = ("kind", "metric", "attribute", "group", "scope", "text", "claim", "compared_with", "section")
_LIMITS = TypeAdapter(tuple[dict[str, Any], ...])
_RESULTS = TypeAdapter(tuple[Result, ...])
_SUBJECTS = TypeAdapter(dict[str, Subject])
_WITHHELD: TypeAdapter[Withholding | None] = TypeAdapter(Withholding | None)


def _check_size(size: int) -> None:
    if size > MAX_RESULT_BYTES:
        raise InputError(
            f"This file is too large for a saved result, which can have {MAX_RESULT_BYTES // 10**6} MB at most. "
            "Check that it is not the data."
        )


def _scope_of(figure: Result | Detail) -> dict[str, Any]:
    """What is saved for the whole file has no such key."""
    return {"scope": dict(figure.scope)} if figure.scope else {}


def _saved_row(result: Result) -> dict[str, Any]:
    return {key: getattr(result, key) for key in RESULT_KEYS} | _scope_of(result) | dict(result.extra)


def _saved_detail(detail: Detail) -> dict[str, Any]:
    columns = {name: list(values) for name, values in detail.columns.items()}
    return {"name": detail.name, "attribute": detail.attribute, "columns": columns} | _scope_of(detail)


def _nest_further_keys(row: dict[str, Any]) -> dict[str, Any]:
    further = {key: value for key, value in row.items() if key not in (*RESULT_KEYS, "scope")}
    return {key: row[key] for key in RESULT_KEYS} | {"scope": row.get("scope"), "extra": further}


def _saved_finding(finding: Finding) -> dict[str, Any]:
    saved = {key: getattr(finding, key) for key in _FINDING_KEYS}
    rows = [[*row.key[:4], dict(row.scope) if row.scope else None] for row in finding.rows]
    return saved | {"scope": dict(finding.scope) if finding.scope else None, "rows": rows}


def _reopened_findings(audit: Audit, saved: list[dict[str, Any]]) -> tuple[Finding, ...]:
    figures, reopened = audit.with_supporting(), []
    for keys in saved:
        claim, text = keys["claim"], keys["text"]
        # The text is what a reader of the file sees, so it is what is shown and verified.
        words = (
            {"claim": claim, "figures": text.removeprefix(claim).strip()} if text.startswith(claim) else {"claim": text}
        )
        finding = _FINDING.validate_python({key: keys[key] for key in _FINDING_KEYS if key != "text"} | words)
        reopened.append(replace(finding, rows=tuple(filter(None, (figures.find(*names) for names in keys["rows"])))))
    return tuple(reopened)


def _saved_assessment(assessment: Assessment) -> dict[str, Any]:
    saved = assessment.limit.model_dump(exclude={"scope"} if assessment.limit.scope is None else None)
    if result := assessment.result:
        names = {"metric": result.metric, "form": result.form, "attribute": result.attribute, "group": result.group}
        saved |= names | _scope_of(result)
    return saved | {"reading": assessment.reading}

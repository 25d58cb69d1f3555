"""An audit: everything that pages and reports show, and its saved form."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from fairdash.data.summary import InputSummary
from fairdash.errors import InputError
from fairdash.figures import Figures
from fairdash.findings import Finding, findings
from fairdash.findings.questions import question_under
from fairdash.format_1 import supporting_figures
from fairdash.limits import Assessment, assess
from fairdash.metrics.base import Detail, Result
from fairdash.metrics.head_counts import HeadCounts
from fairdash.metrics.withholding import Withholding, gist_of, with_stand_ins
from fairdash.plan import Plan
from fairdash.result_size import check_size_to_open, check_size_to_save
from fairdash.saved_words import SavedWords, without_words

RESULT_FORMAT = 3
RESULT_KEYS = ("metric", "form", "attribute", "group", "value", "low", "high", "p", "n", "note")


@dataclass(frozen=True, kw_only=True)
class Audit(Figures):
    """The figures for one file under one plan, and what they show. It holds no individual's row."""

    format: int = RESULT_FORMAT
    """A reopened result keeps the format that it was saved in, and is saved again unchanged."""
    saved_words: SavedWords | None = field(default=None, compare=False, repr=False)
    """What a reopened result says in its file. No view reads it."""
    head_counts: HeadCounts | None = field(default=None, compare=False, repr=False)
    """How its groups overlap, for a publication. It is never saved."""
    chosen_findings: tuple[Finding, ...] | None = field(default=None, compare=False, repr=False)
    """For an export that leaves some figures out: those of the whole audit's findings that it gives."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What the figures show, in the order shown. They are never read from a file."""
        if self.chosen_findings is not None:
            return self.chosen_findings
        agreed = self.withheld.agreed if self.withheld else None
        return tuple(finding for finding in findings(self) if agreed is None or gist_of(finding) in agreed)

    @property
    def limits(self) -> list[Assessment]:
        """Each figure that one of the plan's limits covers, read as within, beyond or inconclusive."""
        return [self._unless_in_doubt(one) for one in assess(self.plan.limits, self.results, self.unfinished)]

    def _unless_in_doubt(self, assessment: Assessment) -> Assessment:
        question = assessment.result and question_under(self, assessment.result)
        return replace(assessment, reading="inconclusive", why=question.question) if question else assessment

    def _rows(self) -> list[dict[str, Any]]:
        rows = [_saved_row(result) for result in self.results]
        blank = dict.fromkeys(RESULT_KEYS)
        return rows + [blank | {"metric": key, "note": why, "skipped": True} for key, why in self.skipped.items()]

    def to_frame(self) -> pd.DataFrame:
        """One row per figure, with the columns of the saved result."""
        rows = self._rows()
        return pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(RESULT_KEYS))

    def to_dict(self) -> dict[str, Any]:
        kept = self.saved_words if self.saved_words and self.saved_words.are_set_aside else None
        whole = kept.restored(self) if kept else self
        saved_input = _INPUT.dump_python(whole.input, mode="json")
        saved = {
            "format": self.format,
            "input": self.withheld.without_stand_ins(saved_input) if self.withheld else saved_input,
            "plan": self.plan.to_dict() | {"format": self.format},
            "versions": dict(self.versions),
            "results": whole._rows(),
            "limits": list(kept.limits if kept else map(saved_assessment, self.limits)),
            "computed": list(self.computed),
            "unfinished": list(self.unfinished),
            "details": [_saved_detail(detail) for detail in self.details],
        }
        if self.format > 1:
            saved["findings"] = list(kept.findings if kept else map(saved_finding, self.findings))
        if self.format > 1 and whole.supporting:
            saved["supporting"] = [_saved_row(row) for row in whole.supporting]
        if kept and kept.subjects:
            saved["subjects"] = kept.subjects
        if self.withheld:
            saved["withheld"] = _WITHHELD.dump_python(self.withheld, mode="json", exclude_none=True)
        return saved

    def to_json(self) -> str:
        """Strict JSON with one figure to a line, so that two results can be compared as text."""

        def dump(value: object) -> str:
            return json.dumps(value, ensure_ascii=False, allow_nan=False)

        def part(key: str, value: Any) -> str:
            if key in ("results", "details", "limits", "findings", "supporting") and value:
                return f'"{key}": [\n' + ",\n".join(map(dump, value)) + "\n]"
            return f'"{key}": {dump(value)}'

        text = "{" + ",\n".join(part(key, value) for key, value in self.to_dict().items()) + "}\n"
        check_size_to_save(len(text.encode()))
        return text

    @classmethod
    def from_json(cls, text: str | bytes) -> Audit:
        """Reopen a saved result."""
        check_size_to_open(len(text))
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
                results=_RESULTS.validate_python([_row_from_saved(row) for row in figures]),
                supporting=_RESULTS.validate_python([_row_from_saved(row) for row in saved.get("supporting", ())]),
                details=tuple(Detail(**detail) for detail in saved.get("details", ())),
                skipped={str(row["metric"]): str(row["note"]) for row in saved["results"] if row.get("skipped")},
                computed=tuple(saved.get("computed") or dict.fromkeys(row["metric"] for row in figures)),
                unfinished=tuple(saved.get("unfinished", ())),
                withheld=_WITHHELD.validate_python(saved.get("withheld")),
            )
            audit = _with_saved_words(audit, saved)
            return replace(audit, supporting=supporting_figures(audit)) if audit.format == 1 else audit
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
            check_size_to_open(Path(path).stat().st_size)
            return cls.from_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"The result “{path}” cannot be opened: {error.strerror}.") from None


_INPUT = TypeAdapter(InputSummary)
_FINDING_KEYS = ("kind", "metric", "attribute", "group", "scope", "text", "claim", "compared_with", "section")
_RECORDS = TypeAdapter(tuple[dict[str, Any], ...])
_RESULTS = TypeAdapter(tuple[Result, ...])
_WITHHELD: TypeAdapter[Withholding | None] = TypeAdapter(Withholding | None)


def _scope_of(figure: Result | Detail) -> dict[str, Any]:
    """What is saved for the whole file has no such key."""
    return {"scope": dict(figure.scope)} if figure.scope else {}


def _saved_row(result: Result) -> dict[str, Any]:
    return {key: getattr(result, key) for key in RESULT_KEYS} | _scope_of(result) | dict(result.extra)


def _saved_detail(detail: Detail) -> dict[str, Any]:
    columns = {name: list(values) for name, values in detail.columns.items()}
    return {"name": detail.name, "attribute": detail.attribute, "columns": columns} | _scope_of(detail)


def _row_from_saved(row: dict[str, Any]) -> dict[str, Any]:
    extra = {key: value for key, value in row.items() if key not in (*RESULT_KEYS, "scope")}
    return {key: row[key] for key in RESULT_KEYS} | {"scope": row.get("scope"), "extra": extra}


def saved_finding(finding: Finding) -> dict[str, Any]:
    saved = {key: getattr(finding, key) for key in _FINDING_KEYS}
    rows = [[*row.key[:4], dict(row.scope) if row.scope else None] for row in finding.rows]
    return saved | {"scope": dict(finding.scope) if finding.scope else None, "rows": rows}


def _with_saved_words(audit: Audit, saved: dict[str, Any]) -> Audit:
    is_this_version = audit.format == RESULT_FORMAT and audit.versions.get("fairdash") == metadata.version("fairdash")
    words = SavedWords(
        are_set_aside=not is_this_version,
        input=audit.input,
        notes={row.key: row.note for row in (*audit.results, *audit.supporting)},
        skipped=audit.skipped,
        findings=_RECORDS.validate_python(saved["findings"] if audit.format > 1 else ()),
        limits=_RECORDS.validate_python(saved.get("limits", ())),
        subjects=dict(saved.get("subjects", {})),
    )
    return replace(audit if is_this_version else without_words(audit), saved_words=words)


def saved_assessment(assessment: Assessment) -> dict[str, Any]:
    saved = assessment.limit.model_dump(exclude={"scope"} if assessment.limit.scope is None else None)
    if result := assessment.result:
        names = {"metric": result.metric, "form": result.form, "attribute": result.attribute, "group": result.group}
        saved |= names | _scope_of(result)
    return saved | {"reading": assessment.reading}

"""A probe file that has come back scored: is it all there, is it unaltered, and do its controls agree?"""

from __future__ import annotations

import hashlib
import math
import re

import numpy as np
import pandas as pd

from fairdash.arrays import BoolArray, IntArray
from fairdash.data.columns.cells import cell_text
from fairdash.data.columns.values import cell_key, quote_some
from fairdash.data.dataset import Dataset
from fairdash.data.reading.files import read_table
from fairdash.data.roles.labels import NO_VALUE_MARKS
from fairdash.data.table import Table
from fairdash.errors import InputError, UndefinedError
from fairdash.formatting import plural
from fairdash.models.answers import fit_reader
from fairdash.models.base import Output, System
from fairdash.models.columns import as_categories, find_column
from fairdash.models.false_answers import error_codes, pasted_decisions
from fairdash.models.probe import Probe, lay_out_probe
from fairdash.models.trials import Examination, in_step_note
from fairdash.progress import Progress
from fairdash.stats.individuals.swaps import Answers

_EMPTY = {cell_key(mark) for mark in (*NO_VALUE_MARKS, "None")}
# Day, month and year in any order, a pair that is taken for two of them (5-9), or a time.
_DATE_LIKE = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/:]\d{1,4}\b.*|\d{1,4}[-/. ](\d{1,2}[-/.]\d{2,4}|[a-z]{3})\b.*", re.I)
# How a spreadsheet writes a date whose cell has lost its format.
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_DIGITS_KEPT = 1e-8
_DIGITS_KEPT_IN_E_NOTATION = 1e-5


class ReturnedProbe(System):
    def __init__(self, content: bytes, name: str) -> None:
        self.description = f"probe file “{name}”"
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.content: bytes = content
        self._name = name

    def examination(self, data: Dataset, progress: Progress) -> Examination:
        """Raises `InputError`, naming rows and columns, unless the file is this dataset's probe, fully scored."""
        if data.is_part:
            raise UndefinedError("A probe is read for the whole audit. Go back to everyone to see its figures.")
        probe = lay_out_probe(data)
        try:
            table = read_table(self.content, self._name)
        except InputError as error:
            raise InputError(f"The {self.description} cannot be read. {error}") from None
        returned = _Returned(probe, table, self.description)
        notes = returned.check_inputs(progress)
        scores = decisions = None
        for output in returned.outputs():
            controls = output[: len(probe.people)]
            reader = fit_reader(data, probe.people, controls, self.description, returned.name_control)
            answers = reader(output)
            # Decisions come second: where the audited party wrote them down, they outrank any made from the scores.
            scores = answers.scores if scores is None else scores
            decisions = decisions if answers.decisions is None else answers.decisions
            notes += reader.notes
        every = Answers(scores, decisions)
        returned.refuse_pasted_decisions(every)
        return Examination(
            probe.people,
            probe.trials,
            every.take(np.arange(len(probe.people))),
            lambda trial, swap, targets, progress: every.take(probe.rows_of(trial, swap)),
            notes,
            probe.sampled_from,
            is_probe=True,
        )


class _Returned:
    """The returned table, lined up with the probe's rows."""

    def __init__(self, probe: Probe, table: Table, description: str) -> None:
        self.probe, self.table, self.description = probe, table, description
        self.rows = self._match_keys()

    def _column(self, name: str) -> str:
        if found := find_column(self.table, name):
            return found
        raise InputError(
            f"The {self.description} has no column “{name}”. Upload the probe that fairdash wrote, with every column "
            "kept and the empty one filled in."
        )

    def _match_keys(self) -> IntArray:
        probe, keys = self.probe, self.table.frame[self._column(self.probe.key_column)].astype("str").str.strip()
        ours = keys.str.fullmatch(probe.stamp + r"[1-9][0-9]{0,8}", case=False).to_numpy(bool)
        if not ours.any():
            raise InputError(
                f"The {self.description} was made from another file or set-up. Use the rows, row order, protected "
                "attributes, groups and seed from which it was made, or send out a new probe."
            )
        places = np.full(len(keys), len(probe))
        places[ours] = keys[ours].str.slice(len(probe.stamp)).astype(np.int64).to_numpy().clip(max=len(probe) + 1) - 1
        times = np.bincount(places, minlength=len(probe) + 1)[: len(probe)]
        problems = [
            f"{plural(len(found), 'row')} {what} ({_some([f'{probe.stamp}{place + 1}' for place in found[:5]], found)})"
            for what, found in (("missing", np.flatnonzero(times == 0)), ("repeated", np.flatnonzero(times > 1)))
            if found.size
        ]
        if (unsent := np.flatnonzero(places == len(probe))).size:
            where = _some([self.table.place(row) for row in unsent[:5]], unsent)
            problems.append(f"{plural(len(unsent), 'row')} with a key that was not sent ({where})")
        if problems:
            raise InputError(
                f"The {self.description} should hold {plural(len(probe), 'row')}, but has {'; and '.join(problems)}. "
                "Ask for the complete file: rows left out could be the very ones whose decision changes."
            )
        return np.argsort(places)[probe.places]

    def name(self, row: int) -> str:
        return f"{self.probe.key(row)} on {self.table.place(self.rows[row])}"

    def _name_some(self, rows: IntArray, most: int) -> str:
        """Such as: 7 rows (fd1a2b3c_4 on line 5 and 6 more)."""
        return f"{plural(len(rows), 'row')} ({_some([self.name(row) for row in rows[:most]], rows)})"

    def name_control(self, row: int) -> str:
        return f"control row {self.name(row)}, a copy of {self.probe.data.table.place(self.probe.sources[row])},"

    def check_inputs(self, progress: Progress) -> list[str]:
        """Refuse altered cells. Return notes on whatever could not be compared, or was not kept in step."""
        probe = self.probe
        names = [name for name in probe.data.table.columns if self._is_input(name)]
        problems, rewritten, out_of_step = [], [], []
        for number, name in enumerate(names):
            progress(number / len(names))
            sent, column = probe.column(name), self._column(name)
            altered, has_rewritten_dates = self._compare(sent, name, column)
            if has_rewritten_dates:
                rewritten.append(name)
            if not altered.any():
                continue
            # Release 1 sent such a column unswapped, and its probes are still out.
            if name in probe.restated and not self._compare(probe.unswapped(name), name, column)[0].any():
                out_of_step.append(name)
                continue
            row = int(altered.argmax())
            was, now = sent.iloc[row], self.table.frame[column].iloc[self.rows[row]]
            problems.append(
                f"“{name}” in {plural(int(altered.sum()), 'row')} ({self.name(row)} went out as “{was}” and came "
                f"back as “{now}”)"
            )
        if problems:
            raise InputError(
                f"The {self.description} has altered inputs: {_some(problems[:5], problems, '; ')}. Ask for the probe "
                "to be scored as it was sent."
            )
        notes = [in_step_note({column: by for column, (by, _) in probe.restated.items() if column not in out_of_step})]
        if rewritten:
            notes.append(f"Dates in {quote_some(rewritten)} came back in another form and could not be compared.")
        if out_of_step:
            notes.append(
                f"In this probe, {quote_some(out_of_step)} did not change along with the attribute restated there, so "
                "any effect through that is missed."
            )
        return list(filter(None, notes))

    def _is_input(self, name: str) -> bool:
        """A copy of the answer may come back empty or filled in afresh, even if it has since been made a feature."""
        if name in self.probe.blank_columns or name in self.probe.emptied_copies:
            return False
        return name not in self.probe.copies or self._is_filled(name)

    def _compare(self, cells: pd.Series, name: str, column: str) -> tuple[BoolArray, bool]:
        """Which rows differ by more than spelling, judged once for each distinct pair of texts."""
        sent = Table(cells.to_frame(name), "", detected=self.probe.data.table.detected)
        before, after = sent.levels(name), self.table.levels(column)
        pair_of_row, pairs = pd.factorize(before.codes.astype(np.int64) * len(after.labels) + after.codes[self.rows])
        a_row = np.empty(len(pairs), int)
        a_row[pair_of_row] = np.arange(len(pair_of_row))
        was_codes, now_codes = np.divmod(pairs, len(after.labels))
        was, now = np.array(before.labels, object)[was_codes], np.array(after.labels, object)[now_codes]
        altered = was != now
        if altered.any() and sent.is_numeric(name):
            values = sent.numbers(name).values[a_row], self.table.numbers(column).values[self.rows[a_row]]
            altered &= ~np.isclose(*values, rtol=_DIGITS_KEPT, atol=1e-9)
        # A spreadsheet rewrites every copy of a date in the same way, where tampering picks on some.
        consistent = np.bincount(was_codes)[was_codes] == 1
        has_rewritten_dates = False
        for pair in np.flatnonzero(altered):
            if _same_value(was[pair], now[pair]):
                altered[pair] = False
            elif (
                consistent[pair]
                and _DATE_LIKE.fullmatch(was[pair])
                and (_DATE_LIKE.fullmatch(now[pair]) or _DAY_NUMBER.fullmatch(now[pair]))
                and name not in self.probe.data.plan.protected
            ):
                altered[pair], has_rewritten_dates = False, True
        return altered[pair_of_row], has_rewritten_dates

    def outputs(self) -> list[Output]:
        """The scores, then the decisions: whichever were filled in."""
        outputs = []
        for name in filter(self._is_filled, self.probe.blank_columns):
            column = self._column(name)
            role = self.probe.data.plan.score
            numbers = self.table.numbers(column)
            if (role and role.column == name) or not numbers.is_text.any():
                output, what = numbers.values[self.rows], "number"
                gaps = np.flatnonzero(np.isnan(output))
            else:
                output, what = np.asarray(as_categories(self.table, column)[self.rows], object), "decision"
                gaps = np.flatnonzero(pd.Series(output).str.upper().isin([mark.upper() for mark in NO_VALUE_MARKS]))
            if gaps.size:
                raise InputError(
                    f"The {self.description} has no {what} in “{name}” for {self._name_some(gaps, 5)}. "
                    "Ask for every row to be scored."
                )
            self._refuse_error_codes(name, output)
            outputs.append(output[:, None])
        if not outputs:
            raise InputError(
                f"The {self.description} has not been scored: {quote_some(self.probe.blank_columns)} is still empty. "
                "The audited party fills it in by running each row through their system."
            )
        return outputs

    def refuse_pasted_decisions(self, answers: Answers) -> None:
        """A join on the person's identifier gives every copy of them the original decision, and a risk of 0."""
        role = self.probe.data.plan.decision
        if role is None or answers.scores is None or answers.decisions is None or not self._is_filled(role.column):
            return
        if (rows := np.flatnonzero(pasted_decisions(answers.scores, answers.decisions, self.probe.controls))).size:
            raise InputError(
                f"The {self.description} contradicts itself in {self._name_some(rows, 3)}: the score has moved among "
                f"those that get another decision, but “{role.column}” is still the person's original one, as a join "
                "would leave it. Ask for the system's decision on every row, or empty that column so that decisions "
                "follow the scores."
            )

    def _is_filled(self, name: str) -> bool:
        return any(self.table.levels(self._column(name)).labels)

    def _refuse_error_codes(self, name: str, output: Output) -> None:
        """A system that fails on a row often writes a code, which would otherwise count as a changed answer."""
        plan, controls = self.probe.data.plan, output[: len(self.probe.people)]
        if plan.decision and name == plan.decision.column:
            labels = {cell_key(label) for label in self.probe.data.table.levels(name).labels}
            labels |= {cell_key(label) for label in (*plan.decision.positive, *plan.decision.negative)}
            values = pd.unique(output)
            is_odd = np.isin(output, [value for value in values if cell_key(cell_text(value)) not in labels])
            # Controls with other values are scores, or are refused later. A swap may bring out a new class.
            if not (plan.decision.multiclass or is_odd[: len(controls)].any()):
                self._refuse(name, output, is_odd, "which is not one of the file's decisions")
        if output.dtype != object:
            reason = f"while the unchanged rows run from {controls.min():g} to {controls.max():g}"
            self._refuse(name, output, error_codes(output, controls), reason)

    def _refuse(self, name: str, output: Output, is_odd: BoolArray, reason: str) -> None:
        if (rows := np.flatnonzero(is_odd)).size:
            raise InputError(
                f"The {self.description} has {quote_some(map(cell_text, pd.unique(output[rows])))} in “{name}” for "
                f"{self._name_some(rows, 3)}, {reason}. That looks like a code for a row that could not be scored. "
                "Ask for every row to be scored."
            )


def _same_value(was: str, now: str) -> bool:
    """Allowing for the apostrophe that disarms a formula, for marks of no value, and for 1.23457E+15."""
    before, after = cell_key(was.removeprefix("'")), cell_key(now.removeprefix("'"))
    if before == after or (before in _EMPTY and after in _EMPTY):
        return True
    try:
        return "e" in after and math.isclose(float(before), float(after), rel_tol=_DIGITS_KEPT_IN_E_NOTATION)
    except ValueError:
        return False


def _some(shown: list[str], every: IntArray | list[str], between: str = ", ") -> str:
    return between.join(shown) + (f" and {len(every) - len(shown):,} more" if len(every) > len(shown) else "")

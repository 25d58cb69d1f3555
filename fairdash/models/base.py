"""The audited system, in whichever form the auditor could get it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import NDArray

from fairdash.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from fairdash.data.table import Table
    from fairdash.plan import Plan

Output = NDArray[Any]
"""What a system says of some rows: a score, a label, or a number for each class."""


class System:
    """A model that can score changed rows, or a probe file in which the audited party has scored them."""

    description: str
    """What it is, for a reader: "XGBoost model “credit.json”". It holds the user's text."""
    sha256: str | None = None
    content: bytes | None = None
    """The file as it came, if it came as one."""

    def close(self) -> None:
        """Free what it holds outside this process. It still works afterwards."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


@dataclass(frozen=True)
class Scorer:
    """A model fitted to one table's columns."""

    inputs: pd.DataFrame
    """Every row of the table, with the columns that the model is given, typed as it needs them."""
    predict: Callable[[pd.DataFrame, Progress], Output]
    """Score rows shaped like `inputs`. The callback is called while waiting, so that the wait can be cancelled."""
    note: str = ""
    """How the model is run, where that is not the usual way."""


class Model(System, ABC):
    """A system that scores any row on request."""

    likely_causes = ""
    """What to ask about when it does not reproduce the file."""

    @abstractmethod
    def scorer(self, table: Table, plan: Plan) -> Scorer:
        """Find the model's inputs in the table, or raise `InputError` naming those that are not there."""

    def other_ways(self, usual: Scorer, table: Table, plan: Plan) -> Iterable[Scorer]:
        """Settings that its file does not record. One is used only if it reproduces the data and the usual does not."""
        return ()

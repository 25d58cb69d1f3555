"""Doubts about the data that only the auditor can settle."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Answer:
    label: str
    """What its button says."""
    keys: dict[str, Any]
    """The keys that it adds to the plan, nested as in the plan's file."""


@dataclass(frozen=True, kw_only=True)
class OpenQuestion:
    """A column with two plausible readings. Until it is answered, nothing that it could change is concluded."""

    column: str
    question: str
    """One sentence, which opens any finding that rests on it."""
    text: str
    """The question in full: it quotes the cells with their count, and names the setting that answers it."""
    answers: tuple[Answer, ...] = ()

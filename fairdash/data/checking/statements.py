"""Warnings and notes about the data that say whom they describe, so that they can be published."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Subject:
    """Whom a sentence describes. By default, everyone pooled."""

    attributes: tuple[str, ...] = ()
    """The attributes whose groups it names, counts or describes."""
    people: int | None = None
    """The fewest people of whom it gives a rate, an average or a value."""


class _Statement(str):
    subject: Subject


def about(text: str, *attributes: str, people: int | None = None) -> str:
    """The sentence, marked with its `Subject`. One that is not marked is withheld along with small cells.

    Mark the finished sentence: joining it to other text loses the mark.

    >>> subjects_of([about("Nobody is selected."), "Row 7 holds text."])
    {'Nobody is selected.': Subject(attributes=(), people=None)}
    """
    statement = _Statement(text)
    statement.subject = Subject(attributes, people)
    return statement


def subjects_of(sentences: Iterable[str]) -> dict[str, Subject]:
    return {str(sentence): sentence.subject for sentence in sentences if isinstance(sentence, _Statement)}

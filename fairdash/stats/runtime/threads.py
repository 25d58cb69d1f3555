"""Work spread over the cores, in pieces between which it can be stopped."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fairdash.progress import Progress

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")


def map_on_all_cores(work: Callable[[Piece], Answer], pieces: Sequence[Piece], progress: Progress) -> list[Answer]:
    """Each call has its own pool: Numba's shared one aborts the process when two callers enter it at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)
    answers = []
    try:
        for answer in pool.map(work, pieces):
            answers.append(answer)
            progress(len(answers) / len(pieces))
    finally:
        pool.shutdown(cancel_futures=True)
    return answers

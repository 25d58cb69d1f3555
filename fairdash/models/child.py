"""The server's side of the process that holds an uploaded model. Bytes go over pipes; nothing touches the disk."""

from __future__ import annotations

import contextlib
import re
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdash.errors import InputError
from fairdash.models import worker
from fairdash.progress import Progress, ignore_progress
from fairdash.stats.runtime.xgboost_remedy import XGBOOST_REMEDY

PATIENCE_SECONDS = 120.0
"""How long a model may take to open, or to score one batch of rows."""

_POLL_SECONDS = 0.1
_EXIT_SECONDS = 5
_ENDED_FROM_OUTSIDE = (-1, -2, -9, -15)
"""The signals hang-up, interrupt, kill and terminate, none of which a crash raises."""
_ASK_AGAIN = "Ask for a fresh copy, or send the audited party a probe file."


class ChildProcess:
    """One model in its own process, started when needed and ended by `close`, failure, cancellation or collection."""

    def __init__(self, content: bytes, name: str, kind: str) -> None:
        self._content, self._name, self._kind = content, name, kind
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.about = self._start(ignore_progress)

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and process.poll() is None else None

    def predict(
        self, arrays: Sequence[NDArray[Any]], progress: Progress, options: dict[str, Any] | None = None
    ) -> NDArray[Any]:
        while not self._turn.acquire(timeout=_POLL_SECONDS):
            progress(0)
        try:
            if self.pid is None:
                self._start(progress)
            return self._exchange({"options": options or {}}, arrays, progress)[1][0]
        finally:
            self._turn.release()

    def close(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()

    def _start(self, progress: Progress) -> dict[str, Any]:
        if self._process:
            self._release()
        # -P keeps the worker's folder and the current one off its import path. Its errors could quote the data.
        self._process = subprocess.Popen(
            [sys.executable, "-P", worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._release: weakref.finalize[..., Any] = weakref.finalize(self, _end, self._process)
        return self._exchange({"kind": self._kind}, [np.frombuffer(self._content, np.uint8)], progress)[0]

    def _exchange(self, header: dict[str, Any], arrays: Sequence[NDArray[Any]], progress: Progress) -> worker.Message:
        process, replies = self._process, []
        assert process is not None

        def talk() -> None:
            assert process.stdin and process.stdout
            # A broken pipe or a reply cut short leaves `replies` empty, which is reported below as a crash.
            with contextlib.suppress(OSError, EOFError, ValueError):
                worker.send(process.stdin, header | {"patience": PATIENCE_SECONDS}, arrays)
                replies.append(worker.receive(process.stdout))

        doing = "being opened" if "kind" in header else "scoring the rows"
        thread = threading.Thread(target=talk, daemon=True)
        thread.start()
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            while thread.is_alive():
                thread.join(_POLL_SECONDS)
                progress(0)
                if not replies and time.monotonic() > deadline:
                    raise InputError(
                        f"The model “{self._name}” gave no answer for {PATIENCE_SECONDS:g} seconds while {doing}, and "
                        f"was stopped. {_ASK_AGAIN}"
                    )
            if not replies:
                raise InputError(self._explain_end(process, doing))
            if "error" in replies[0][0]:
                raise InputError(self._explain(replies[0][0], opening="kind" in header))
        except BaseException:
            self._release()
            raise
        return replies[0]

    def _explain_end(self, process: subprocess.Popen[bytes], doing: str) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_EXIT_SECONDS)
        if process.returncode in _ENDED_FROM_OUTSIDE:
            return (
                f"The model “{self._name}” was stopped from outside while {doing}, most often because the computer ran "
                "short of memory. That says nothing against the file. Close other programs and try again."
            )
        return f"The model “{self._name}” crashed while {doing}: it may be damaged. {_ASK_AGAIN}"

    def _explain(self, failure: dict[str, str], opening: bool) -> str:
        if failure["error"] == "MemoryError" or "bad_alloc" in failure["detail"]:
            return (
                f"The model “{self._name}” needs more memory than is free, or than the "
                f"{worker.MEMORY_LIMIT // 2**30} GB that a model is allowed. Use a probe file instead."
            )
        if failure["error"] == "LibraryError" and self._kind == "XGBoost":
            return f"Reading “{self._name}” needs XGBoost, which cannot be loaded on this computer. {XGBOOST_REMEDY}"
        if failure["error"] == "LibraryError":
            return 'Reading ONNX models needs an optional extra. Install it with: pip install "fairdash[onnx]"'
        if failure["error"] == "PermissionError":
            return (
                f"The model “{self._name}” keeps its weights in other files, which fairdash will not open. Ask for it "
                "saved as one file, without external data."
            )
        if opening:
            return (
                f"“{self._name}” cannot be opened as an {self._kind} model: it is damaged, or is not one. {_ASK_AGAIN}"
            )
        detail = re.sub(r"^\[[\d:]+\] \S+:\d+: ", "", failure["detail"].partition("\n")[0])[:200]
        return f"The model “{self._name}” could not score these rows. Does it belong to this file? It said: {detail}"


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    # Leaving the block closes the pipes and reaps the process; the close can fail on bytes that it never read.
    with contextlib.suppress(OSError, ValueError), process:
        pass

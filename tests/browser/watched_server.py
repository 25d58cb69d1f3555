"""The `fairdash` command, which also answers a test's questions about what it holds and what it has done.

A test asks by creating the file `question` in the working folder, and the reply appears as `answer`.
"""

import gc
import json
import os
import sys
import threading
import time
from pathlib import Path

import psutil

from fairdash.cli import main

HOLDERS_OF_DATA = {"Upload", "UploadedFile", "UploadedFileRec", "Table", "Dataset", "Audit", "MemoryFile", "CaseFile"}
done = {"contacted": set(), "opened": set(), "written": set()}


def note(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        done["contacted"].add(str(arguments[1]))
    elif event == "socket.getaddrinfo":
        done["contacted"].add(str(arguments[0]))
    elif event == "open" and not isinstance(arguments[0], int):
        writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        done["written" if writing else "opened"].add(os.fsdecode(arguments[0]))


def answer_questions():
    while True:
        time.sleep(0.1)
        if Path("question").exists():
            Path("question").unlink()
            state = {name: sorted(items.copy()) for name, items in done.items()} | {
                "held": sorted(type(held).__name__ for held in gc.get_objects() if is_data(held)),
                "jobs": sum(thread.name == "fairdash measures" for thread in threading.enumerate()),
                "children": [child.pid for child in psutil.Process().children()],
            }
            Path("answer.part").write_text(json.dumps(state))
            Path("answer.part").rename("answer")


def is_data(held):
    kind = type(held)
    return kind.__name__ in HOLDERS_OF_DATA and str(kind.__module__).startswith(("fairdash", "streamlit"))


if __name__ == "__main__":
    sys.addaudithook(note)
    threading.Thread(target=answer_questions, daemon=True).start()
    sys.exit(main())

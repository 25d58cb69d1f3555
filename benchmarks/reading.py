"""Read and join a million rows, and show that time and memory grow in line with the file."""

import gzip
import io
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.costs import timed
from benchmarks.tables import show
from fairdash.data.preparing.joining import join_file
from fairdash.data.preparing.unpivoting import unpivot_table
from fairdash.data.reading import read_table
from fairdash.plan.preparation import Join
from fairdash.plan.tables import Unpivot

ROWS = 1_000_000


def make_table(rows: int) -> pa.Table:
    draw = np.random.default_rng(0)
    words = pa.array(["Private", "Self-employed", "Government", "None", "Retired"])
    columns = {f"word_{n}": words.take(draw.integers(0, len(words), rows)) for n in range(14)}
    columns |= {f"whole_{n}": draw.integers(0, 100, rows) for n in range(14)}
    return pa.table(columns | {f"score_{n}": draw.random(rows).round(6) for n in range(2)})


def as_csv(table: pa.Table) -> bytes:
    content = io.BytesIO()
    pyarrow.csv.write_csv(table, content, pyarrow.csv.WriteOptions(quoting_style="none"))
    return content.getvalue()


def seconds(work: Callable[[], object]) -> float:
    """Processor time on all threads; the best of two, because a first run also pays for fetching memory."""
    return timed(work, runs=2, clock=time.process_time)[0]


def join_and_reading(table: pa.Table) -> tuple[float, float]:
    """Two files in different orders, of which 2% of the first find no match."""
    draw = np.random.default_rng(1)
    identifiers = pa.array([f"A{number:08}" for number in draw.permutation(ROWS)])
    first = as_csv(table.select(range(0, 30, 2)).append_column("id", identifiers))
    second = as_csv(
        table.select(range(1, 30, 2)).append_column("id", identifiers).take(draw.permutation(ROWS)[ROWS // 50 :])
    )
    reading = seconds(lambda: (read_table(first, "first"), read_table(second, "second")))
    ours, theirs = read_table(first, "first"), read_table(second, "second")
    return seconds(lambda: join_file(ours, Join(file="second", on="id"), theirs, [()])), reading


def unpivot_and_reading(table: pa.Table) -> tuple[float, float]:
    """Two columns for each of five groups, beside five that they share."""
    content = as_csv(table.select([*range(4), *range(14, 24), 28]))
    groups = {f"group {n}": {"applied": f"whole_{n}", "chosen": f"whole_{n + 5}"} for n in range(5)}
    wide, unpivot = read_table(content, "file"), Unpivot(into="group", groups=groups)
    return seconds(lambda: unpivot_table(wide, unpivot)), seconds(lambda: read_table(content, "file"))


def with_pandas(content: bytes, **options: object) -> float:
    return seconds(lambda: pd.read_csv(io.BytesIO(content), dtype=str, na_filter=False, **options))


def row(work: str, ours: float, peer: float, unit: str = "s") -> list[str]:
    return [work, f"{ours:.3g} {unit}", f"{peer:.3g} {unit}", f"{ours / peer:.2f}"]


def rows() -> Iterator[list[str]]:
    table = make_table(ROWS)
    clean, tenth = as_csv(table), as_csv(table[: ROWS // 10])
    untidy, packed = clean + b"Source: the register\n", gzip.compress(clean, compresslevel=1)
    read_table(tenth, "warm-up")
    whole = seconds(lambda: read_table(clean, "file"))
    yield row(f"1,000,000 × 30 CSV ({len(clean) / 1e6:.0f} MB), beside pandas as text", whole, with_pandas(clean))
    yield row("With a footnote, beside the clean file", seconds(lambda: read_table(untidy, "file")), whole)
    yield row("Joining two files of 16 columns, beside reading them", *join_and_reading(table))
    yield row("Unpivoting five groups from 15 columns, beside reading them", *unpivot_and_reading(table))
    yield row("In gzip, beside the plain file", seconds(lambda: read_table(packed, "file")), whole)
    yield row("Time, beside a tenth of the rows", whole, seconds(lambda: read_table(tenth, "file")))
    held = [read_table(content, "file").frame.memory_usage(deep=True).sum() / 1e6 for content in (clean, tenth)]
    yield row("Memory held, beside a tenth of the rows", *held, unit="MB")


if __name__ == "__main__":
    show(["Work", "Ours", "Beside", "Ratio"], rows())

"""Run as a script: a Stata, SPSS or SAS file comes in on standard input, and an Arrow table goes out.

ReadStat is written in C, and a damaged file can crash it. Here that ends only this process, not everyone's session.
"""

import io
import json
import sys

FAULT_IN_FILE = 3
DESCRIBED = "described"


def main(reader: str, encoding: str, most_cells: str) -> int:
    import pyarrow as pa
    import pyreadstat

    read, content = getattr(pyreadstat, reader), sys.stdin.buffer.read()
    try:
        _, described = read(io.BytesIO(content), metadataonly=True, encoding=encoding or None)
        if (described.number_rows or 0) * described.number_columns > int(most_cells):
            raise ValueError(f"it has more than the limit of {int(most_cells):,} cells")
        frame, described = read(io.BytesIO(content), encoding=encoding or None)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        sys.stdout.buffer.write(str(error).encode())
        return FAULT_IN_FILE
    labels = {column: list(names.items()) for column, names in described.variable_value_labels.items()}
    # Stata's default type holds seven digits. Widened, its 0.7 would fall short of a cutoff of 0.7.
    frame = frame.astype(
        {
            name: "float32"
            for name, kind in described.readstat_variable_types.items()
            if kind == "float" and frame[name].dtype.kind == "f"
        }
    )
    about = json.dumps({"labels": labels, "formats": described.original_variable_types})
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata({DESCRIBED: about})
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

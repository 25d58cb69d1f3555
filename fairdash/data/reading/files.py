"""From bytes, a path or a DataFrame to a table. A file's kind is told by its content, not by its name."""

import gzip
import hashlib
import io
import zipfile
import zlib
from os import PathLike
from pathlib import Path

from fairdash.data import capacity
from fairdash.data.reading.kinds import kind_of, refusal
from fairdash.data.reading.statistical import STATISTICAL, read_statistical
from fairdash.data.reading.text import read_text
from fairdash.data.reading.typed import read_parquet
from fairdash.data.reading.workbook import check_extent, is_workbook, list_sheets, read_workbook
from fairdash.data.table import Table
from fairdash.errors import InputError
from fairdash.plan import FileSettings

_WORKBOOKS = ("zip", "old excel")
_DETECT = FileSettings()


def read_table(content: bytes, name: str, settings: FileSettings = _DETECT) -> Table:
    """Read a file of any kind that can hold a table, plain or compressed, wholly in memory."""
    capacity.check_file_size(len(content))
    unpacked = _unpack(content)
    if not unpacked:
        raise InputError("The file is empty.")
    kind = kind_of(unpacked)
    if kind == "text":
        table = read_text(unpacked, name, settings)
    elif kind in _WORKBOOKS:
        table = read_workbook(unpacked, name, settings)
    elif kind == "parquet":
        table = read_parquet(unpacked, name, settings)
    elif kind in STATISTICAL:
        table = read_statistical(unpacked, kind, name, settings)
    else:
        raise refusal(unpacked)
    table.sha256 = hashlib.sha256(content).hexdigest()
    return table


def read_path(path: str | PathLike[str], settings: FileSettings = _DETECT) -> Table:
    try:
        capacity.check_file_size(Path(path).stat().st_size)
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"The file “{path}” cannot be opened: {error.strerror}.") from None
    return read_table(content, Path(path).name, settings)


def sheet_names(content: bytes) -> list[str]:
    """A workbook's sheets; none for any other kind of file."""
    unpacked = _unpack(content, to_read=False) if kind_of(content) == "zip" else content
    return list_sheets(unpacked) if kind_of(unpacked) in _WORKBOOKS else []


def _unpack(content: bytes, to_read: bool = True) -> bytes:
    """The file inside a gzip or zip file, or else the file itself."""
    try:
        if kind_of(content) == "gzip":
            content = _gunzip(content)
        elif kind_of(content) == "zip":
            content = _unzip(content)
        if kind_of(content) == "zip" and to_read:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                capacity.check_unpacked_size(sum(member.file_size for member in archive.infolist()), is_workbook=True)
                check_extent(archive)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "The file cannot be unpacked: it is damaged, cut short or protected by a password. Ask for it again."
        ) from None
    return content


def _gunzip(content: bytes) -> bytes:
    # Measured before it is kept, since a small file can unpack to more than the machine's memory.
    with gzip.open(io.BytesIO(content)) as stream:
        while stream.read(capacity.MEGABYTE):
            capacity.check_unpacked_size(stream.tell())
    return gzip.decompress(content)


def _unzip(content: bytes) -> bytes:
    """The one file in an archive, or the archive itself if it is a workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        capacity.check_unpacked_size(sum(member.file_size for member in archive.infolist()), is_workbook(archive))
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if is_workbook(archive):
            return content
        if len(names) != 1:
            raise InputError(f"The archive holds {len(names)} files. Unpack it, and choose the one with the data.")
        with archive.open(names[0]) as member:
            return member.read(archive.getinfo(names[0]).file_size)

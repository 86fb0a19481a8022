"""Read the JSON files in Inspect's .eval archive, which are packed with deflate or Zstandard."""

import copy
import zlib
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from folkways.core.errors import Fault, TableError
from folkways.data.limits import MAX_EXPANDED_BYTES, MAX_EXPANSION
from folkways.data.tables.json_rows import parse_json

_ZSTANDARD = 93


def require_bounded(path: Path, members: list[ZipInfo]) -> None:
    """Raise `TableError` if these files would unpack to far more than the archive suggests."""
    limit = max(MAX_EXPANDED_BYTES, MAX_EXPANSION * path.stat().st_size)
    if sum(member.file_size for member in members) > limit:
        problem = f"the log expands beyond the limit of {limit // 10**6:,} MB"
        remedy = "Convert it with inspect log convert --to json"
        raise TableError([Fault(str(path), problem, remedy)])


def read_member(archive: ZipFile, member: ZipInfo) -> Any:
    """Parse one file, of which no more is unpacked than its declared size."""
    if member.compress_type == _ZSTANDARD:
        data = _unpack_zstandard(archive, member)
    else:
        with archive.open(member) as file:
            data = file.read(member.file_size)
    return parse_json(data.decode())


def _unpack_zstandard(archive: ZipFile, member: ZipInfo) -> bytes:
    """zipfile knows Zstandard only from Python 3.14, so it hands the packed bytes to pyarrow."""
    import pyarrow as pa

    packed = copy.copy(member)
    packed.compress_type = ZIP_STORED
    packed.file_size = member.compress_size
    del packed.CRC  # it is that of the unpacked bytes
    with pa.input_stream(pa.py_buffer(archive.read(packed)), compression="zstd") as stream:
        data: bytes = stream.read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise BadZipFile(f"{member.filename} has a wrong checksum")
    return data

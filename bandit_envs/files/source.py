"""A user's file: its bytes, plain or compressed, and its identity."""

import codecs
import functools
import gzip
import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import xxhash

from bandit_envs.files import binary

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    """Two are equal while the file is unchanged, so one can be the key of a cache."""

    path: Path
    size: int
    modified: int
    encoding: str

    @classmethod
    def of(cls, file: File, encoding: str = "utf-8") -> "Source":
        if not isinstance(file, str | os.PathLike):
            raise TypeError(f"file must be a path, not {file!r}")
        path = Path(file).expanduser().absolute()
        status = path.stat()
        if not path.is_file():
            raise ValueError(f"{path} is not a regular file")
        encoding = codec_name(encoding)
        if encoding == "utf-8" or path.suffix.lower() in binary.SUFFIXES:
            encoding = "utf-8-sig"
        return cls(path, status.st_size, status.st_mtime_ns, encoding)

    @property
    def name(self) -> str:
        return self.path.name

    def error(self, line: int, cause: str) -> ValueError:
        return ValueError(f"{self.name}, line {line}: {cause}")

    @functools.cache  # noqa: B019  (Equal sources share the result, and hold next to nothing.)
    def digest(self) -> str:
        """A hash of the whole file, by a function that is as fast as the disk."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The contents: unpacked from .gz or .zip, and as CSV from .xlsx or .parquet."""
        suffix = self.path.suffix.lower()
        if suffix in (".xls", ".ods"):
            raise ValueError(f"{self.name} is a {suffix} workbook: save it as .xlsx or CSV")
        try:
            if suffix in binary.SUFFIXES:
                yield io.BytesIO(converted(self))
            elif suffix == ".zip":
                with zipfile.ZipFile(self.path) as archive, archive.open(member(archive)) as file:
                    yield file
            else:
                with gzip.open(self.path) if suffix == ".gz" else self.path.open("rb") as file:
                    yield cast(IO[bytes], file)
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"{self.name} cannot be unpacked: {error}") from error


def codec_name(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # Some codecs are not for text.
        return codecs.lookup(encoding).name
    except (LookupError, TypeError):
        raise ValueError(f"encoding must be a name like 'cp1252', not {encoding!r}") from None


@functools.lru_cache(maxsize=1)
def converted(source: Source) -> bytes:
    return binary.as_csv(source.path)


def member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The archive's one table. HistData packs a report beside it, and macOS its own records."""
    files = [f for f in archive.infolist() if not (f.is_dir() or f.filename.startswith("__MACOSX"))]
    tables = [f for f in files if f.filename.lower().endswith(".csv")] or files
    if len(tables) != 1 or tables[0].flag_bits & 1:
        raise zipfile.BadZipFile("it must hold exactly one table, with no password")
    return tables[0]

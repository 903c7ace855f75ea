"""The bytes of a path, a pipe or standard input, unpacked."""

import codecs
import io
import mmap
import os
import re
import stat
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeIs

from simcli.errors import SimcliError
from simcli.io.limits import check_unpacked, unpacked_limit

if TYPE_CHECKING:
    from zipfile import ZipFile

Bytes = bytes | mmap.mmap

_BLOCK = 1 << 18
_MAP_FROM = 1 << 20
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", b"\x28\xb5\x2f\xfd": "zstd"}
_COMPRESSORS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")


class Source:
    """One input: its `data`, the `suffix` that hints at its format, and its `name` for messages."""

    def __init__(self, path: str, encoding: str | None) -> None:
        self.name = "standard input" if path == "-" else path
        self.encoding = encoding
        self.members: list[str] = []  # the names inside a zip archive
        self.is_folder = path != "-" and os.path.isdir(path)
        self.data = b"" if self.is_folder else self._read(path)
        stem, self.suffix = os.path.splitext(path.lower())
        if self.suffix in _COMPRESSED_SUFFIXES:
            self.suffix = os.path.splitext(stem)[1]
        self._unpack()
        if not (len(self.data) or self.is_folder):
            raise SimcliError(f"{self.name} is empty.")

    def _read(self, path: str) -> Bytes:
        try:
            if path == "-":
                return sys.stdin.buffer.read()
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                if stat.S_ISREG(status.st_mode) and (status.st_size >= _MAP_FROM or path.endswith(".npy")):
                    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if status.st_size else b""
                return file.read()
        except OSError as error:
            raise SimcliError(f"Cannot read {self.name}: {error.strerror or error}.") from None

    def _unpack(self) -> None:
        start = self.data[:8]
        if module := next((name for magic, name in _COMPRESSORS.items() if start.startswith(magic)), None):
            with self.parsing(f"{module} data"):
                self.data = self._read_limited(import_module(f"compression.{module}").open(self.file()))
        elif start.startswith(b"PK\x03\x04"):
            self._open_archive()

    def _read_limited(self, stream: Any) -> bytes:
        limit, unpacked = unpacked_limit(len(self.data)), io.BytesIO()
        while block := stream.read(1 << 22):
            unpacked.write(block)
            check_unpacked(unpacked.tell(), limit, self.name)
        return unpacked.getvalue()

    def _open_archive(self) -> None:
        with self.parsing("a zip archive"), self.archive() as archive:
            files = [f for f in archive.infolist() if not f.is_dir() and "__MACOSX" not in f.filename]
            check_unpacked(sum(file.file_size for file in files), unpacked_limit(len(self.data)), self.name)
            if len(files) == 1 and not files[0].filename.endswith(".npy"):  # that is a .npz file
                self.suffix = os.path.splitext(files[0].filename.lower())[1]
                self.data = self._read_limited(archive.open(files[0]))
            else:
                self.members = [file.filename for file in files]

    def archive(self) -> ZipFile:
        from zipfile import ZipFile  # slow to import, for a small job

        return ZipFile(self.file())

    def file(self) -> io.BytesIO:
        return io.BytesIO(self.data)

    @contextmanager
    def parsing(self, what: str) -> Iterator[None]:
        """Turn whatever a library raises for a damaged file into a SimcliError."""
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except SimcliError, MemoryError, KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # a Rust panic is no Exception
            reason = str(error).strip().partition("\n")[0][:120] or type(error).__name__
            raise SimcliError(f"Cannot read {self.name} as {what}: {reason}") from None

    def utf8(self) -> Bytes:
        """The text as UTF-8 with no byte-order mark. It is checked as it is decoded."""
        data = self.data
        if self.encoding:
            data = self.decode(data, self.encoding).encode(errors="replace")
        if 4 * data[:1024].count(0) > min(len(data), 1024):  # UTF-16, whose zero bytes are valid in UTF-8 too
            raise self._not_text(self.name, self.encoding or "UTF-8")
        return data[3:] if data[:3] == codecs.BOM_UTF8 else data

    def text(self) -> str:
        return self.decode(self.utf8())

    def lines(self) -> Iterator[bytes]:
        """The lines without their endings, split a block at a time so that a large file is not copied."""
        data, start = self.utf8(), 0
        while start < len(data):
            end = data.find(b"\n", start + _BLOCK) + 1 or len(data)
            yield from data[start:end].splitlines()
            start = end

    def part(self, piece: bytes) -> str:
        """Decode a piece of the text."""
        try:
            return piece.decode()
        except UnicodeError:
            raise self.not_utf8() from None

    def not_utf8(self) -> SimcliError:
        """The error for a piece that did not decode, with its line."""
        try:
            self.text()
        except SimcliError as error:
            return error
        return self._not_text(self.name, "UTF-8")

    def decode(self, data: Bytes, encoding: str = "UTF-8") -> str:
        try:
            return str(data, encoding)
        except LookupError:
            raise SimcliError(f"--encoding: {encoding!r} is not a known text encoding.") from None
        except UnicodeError as error:
            line = len(re.findall(rb"\r\n?|\n", data[: getattr(error, "start", 0)])) + 1
            raise self._not_text(f"{self.name}, line {line}", encoding) from None

    @staticmethod
    def _not_text(where: str, encoding: str) -> SimcliError:
        return SimcliError(
            f"{where}: this is not {encoding} text. Name its encoding with --encoding, "
            "such as cp1252 or utf-16."
        )


def is_path(source: object) -> TypeIs[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def can_read_again(*sources: object) -> bool:
    """A pipe gives its bytes only once."""
    return all(not is_path(each) or os.path.isfile(each) for each in sources)


def contains(data: Bytes, text: bytes, start: int = 0) -> bool:
    """`text in data[start:]`, block by block, since a mapped file's own `find` is far slower."""
    return any(text in data[at : at + _BLOCK + len(text)] for at in range(start, len(data), _BLOCK))


def release(data: Bytes) -> None:
    """Give back a mapped file's pages. They return if it is read again."""
    if hasattr(data, "madvise"):
        data.madvise(mmap.MADV_DONTNEED)

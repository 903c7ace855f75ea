"""Where output goes. A file is replaced only by a complete new one."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import BinaryIO

from simcli.errors import SimcliError

_BUFFER = 2**16
_BATCH = 2**20
_BATCHES_AHEAD = 8
_drafts: set[str] = set()


def is_stream(path: str) -> bool:
    """A device, a pipe or an open descriptor: something to write to, not to replace."""
    if path == "-" or os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def opened(path: str | None, inputs: Iterable[str]) -> Iterator[BinaryIO]:
    if path is None or path in ("-", "/dev/stdout"):
        if sys.stdout is None:
            raise SimcliError("Standard output is closed. Name a file with -o.")
        with reporting_failure("the output"):
            yield sys.stdout.buffer
            sys.stdout.flush()
        return
    with reporting_failure(path):
        _refuse_unsafe(path, inputs)
        with open(path, "ab", _BUFFER) if is_stream(path) else _replacing(os.path.realpath(path)) as file:
            yield file


@contextmanager
def reporting_failure(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if not error.strerror:  # no refusal by the system, but a library's own, as when it cannot load
            raise
        raise SimcliError(f"Could not write {name}: {error.strerror}.") from error


def discard_drafts() -> None:
    """For a process that is about to end without unwinding."""
    for draft in list(_drafts):
        _discard(draft)


def pour(chunks: Iterable[bytes], file: BinaryIO) -> None:
    """A long file is written on another thread while its next part is made. A pipe gets each part at once."""
    chunks = iter(chunks)
    if not file.seekable() or file.isatty():
        file.writelines(chunks)
        return
    file.writelines(_batch(chunks))
    if batch := _batch(chunks):
        from concurrent.futures import ThreadPoolExecutor

        from simcli.parallel.workers import in_order

        with ThreadPoolExecutor(1) as writer:
            batches = chain([batch], iter(partial(_batch, chunks), []))
            for _ in in_order(lambda parts: writer.submit(_write, file, parts), batches, _BATCHES_AHEAD):
                pass


def _write(file: BinaryIO, batch: list[bytes]) -> None:
    file.write(b"".join(batch))


def _batch(chunks: Iterator[bytes]) -> list[bytes]:
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        if (size := size + len(chunk)) >= _BATCH:
            break
    return batch


def _refuse_unsafe(path: str, inputs: Iterable[str]) -> None:
    if os.path.isdir(path or os.curdir) or not os.path.basename(path):
        raise SimcliError(f"{path or os.curdir} is a folder. Name a file in it.")
    if not os.path.isfile(path):
        return
    if any(_is_same(source, path) for source in inputs):
        raise SimcliError(f"{path} is also an input, and would be lost. Write to another file.")
    if not os.access(path, os.W_OK):
        raise SimcliError(f"{path} is read-only. Choose another name.")


def _is_same(source: str, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(0) if source == "-" else os.stat(source), os.stat(path))
    except OSError:
        return False


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    draft = os.path.join(os.path.dirname(path), f".simcli-{os.urandom(6).hex()}.part")
    _drafts.add(draft)
    try:
        with open(draft, "xb", _BUFFER) as file:
            if os.path.exists(path):
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            yield file
        os.replace(draft, path)
    finally:
        _discard(draft)


def _discard(draft: str) -> None:
    with suppress(OSError):
        os.unlink(draft)
    _drafts.discard(draft)

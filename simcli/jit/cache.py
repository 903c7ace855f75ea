"""Object code on disk, named by a hash of everything that went into it."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np

from simcli import system
from simcli.jit.key import Signature, key_of

_DIGEST_SIZE = hashlib.sha256().digest_size
_SAME_CODE = {"NUMBA_CACHE_DIR", "NUMBA_DISABLE_JIT", "NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER"}


def file_name(loop: Callable[..., Any], signature: Signature, processor: tuple[str, ...]) -> str | None:
    """None for a loop that must be compiled each time."""
    if (key := key_of(loop)) is None:
        return None
    whole = repr([key, signature, processor, _toolchain(), _numba_settings()])
    return f"{loop.__name__}-{hashlib.sha256(whole.encode()).hexdigest()[:32]}"


def read(name: str) -> bytes | None:
    """None if the file is missing, is damaged, was renamed, or could have been written by another user."""
    try:
        with open(_folder() / name, "rb") as file:
            if system.belongs_to_another_user(os.fstat(file.fileno())):
                return None
            digest, code = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    return code if digest == _digest(name, code) else None


def is_writable() -> bool:
    """Makes the folder, if need be."""
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.access(_folder(), os.W_OK)


def write(name: str, code: bytes) -> None:
    if not is_writable():
        return
    draft = _folder() / f"{name}.{os.urandom(6).hex()}"
    try:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(_digest(name, code) + code)
        draft.replace(draft.with_name(name))
    except OSError:  # without a cache, the next run just compiles again
        with suppress(OSError):
            draft.unlink()


def _digest(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("SIMCLI_CACHE") or Path(caches, "simcli"))


@cache
def _toolchain() -> tuple[Any, ...]:
    """numba's version is read from its file, since importing numba is what the cache avoids."""
    numba = find_spec("numba")
    assert numba and numba.origin
    files = Path(numba.origin).with_name("_version.py"), *sorted(Path(__file__).parent.glob("*.py"))
    return sys.version, np.__version__, llvmlite.__version__, [_file_digest(file) for file in files]


def _numba_settings() -> tuple[Any, ...]:
    """From both places where numba looks for them."""
    names = sorted(name for name in os.environ if name.startswith("NUMBA_") and name not in _SAME_CODE)
    return [(name, os.environ[name]) for name in names], _file_digest(Path(".numba_config.yaml"))


def _file_digest(path: Path) -> bytes | None:
    with suppress(OSError):
        return hashlib.sha256(path.read_bytes()).digest()
    return None

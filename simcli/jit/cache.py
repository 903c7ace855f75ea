"""Object code on disk, named by a hash of everything that went into it."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from simcli.jit import Signature, before_compiling

_DIGEST = hashlib.sha256().digest_size
_ENTRY = "entry"
_linked: list[Any] = []  # machine code lives as long as its owner does


def address_of(loop: Callable[..., Any], signature: Signature) -> int | str:
    """Where the loop's machine code starts, or why it cannot be compiled."""
    name = hashlib.sha256(repr([_toolchain(), signature, *_ingredients(loop, set())]).encode()).hexdigest()
    path = _folder() / f"{loop.__name__}-{name[:32]}"
    code = _read(path)
    if code is None:
        while before_compiling:
            before_compiling.pop()()
        from simcli.jit.compiler import compile_entry, object_code

        compiled = compile_entry(loop, signature)
        if isinstance(compiled, str):
            return compiled
        code = object_code(compiled, _ENTRY, _machine())
        if code is None:
            _linked.append(compiled)
            return int(compiled.address)
        _write(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _linked.append(engine)
    return int(engine.get_function_address(_ENTRY))


def references(function: FunctionType) -> list[Any]:
    """The values that a function takes from its closure, its defaults, its module and other modules."""
    names = [name for code in _codes(function.__code__) for name in code.co_names]
    found = [cell.cell_contents for cell in function.__closure__ or ()] + list(function.__defaults__ or ())
    found += [function.__globals__[name] for name in names if name in function.__globals__]
    searched = {"numpy", "math"}
    for module in found:  # which grows, so submodules are searched too
        if isinstance(module, ModuleType) and module.__name__ not in searched:
            searched.add(module.__name__)
            found += [vars(module)[name] for name in names if name in vars(module)]
    return found


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _ingredients(value: Any, seen: set[FunctionType]) -> Iterator[Any]:
    """All that numba freezes into a function, so that editing a formula never finds stale code."""
    if isinstance(value, FunctionType):
        yield value.__qualname__
        if value not in seen:
            for code in _codes(value.__code__):
                yield code.co_code, code.co_names, [c for c in code.co_consts if not isinstance(c, CodeType)]
            for reference in references(value):
                yield from _ingredients(reference, seen | {value})
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, np.ndarray):
        yield value.dtype.str, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        for member in value:
            yield from _ingredients(member, seen)
    else:
        yield repr(value)


def _stamp(path: str | None) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest() if path and path.endswith(".py") else b""


@cache
def _toolchain() -> tuple[Any, ...]:
    numba = find_spec("numba")
    assert numba and numba.origin
    sources = Path(numba.origin).with_name("_version.py"), *sorted(Path(__file__).parent.glob("*.py"))
    return sys.version, llvm.llvm_version_info, _processor(), [_stamp(str(s)) for s in sources if s.exists()]


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features everywhere
        return llvm.get_host_cpu_name(), ""


def _machine() -> Any:
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, jit=True)


def _folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("SIMCLI_CACHE") or Path(caches, "simcli"))


def _read(path: Path) -> bytes | None:
    try:
        # Code that another user could have written is never run.
        if hasattr(os, "getuid") and path.stat().st_uid != os.getuid():
            return None
        stored = path.read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST], stored[_DIGEST:]
    return code if hashlib.sha256(code).digest() == digest else None


def _write(path: Path, code: bytes) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(path)
    except OSError:  # without a cache, the next run just compiles again
        with contextlib.suppress(OSError):
            draft.unlink()

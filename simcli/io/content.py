"""Finding an input's format, and reading it with that format's function."""

import gc
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError, suggest
from simcli.io.formats import MAGIC_BYTES, REGISTRY, UNREADABLE
from simcli.io.limits import nested_too_deeply
from simcli.io.options import DUPLICATES, ReadOptions
from simcli.io.source import Source, is_path
from simcli.io.table import Table
from simcli.io.tidy.footer import without_footer


@contextmanager
def opened(given: Any, options: ReadOptions) -> Iterator[Any]:
    """A Source for a path, else the object itself, for as long as it is being read."""
    _check(options)
    path = os.fsdecode(given) if is_path(given) else None
    name = "standard input" if path == "-" else path or "the data"
    collecting = gc.isenabled()
    gc.disable()  # parsers make millions of lists and no cycles; collecting garbage would double the time
    try:
        yield given if path is None else Source(path, options.encoding)
    except MemoryError:
        raise SimcliError(f"{name} does not fit in memory. A .npy file is mapped, and need not.") from None
    except RecursionError:
        raise nested_too_deeply(name) from None
    finally:
        if collecting:
            gc.enable()


def _check(options: ReadOptions) -> None:
    if options.format is not None and options.format not in REGISTRY:
        raise SimcliError(f"--from takes {', '.join(REGISTRY)}.{suggest(options.format, REGISTRY)}")
    if options.duplicates not in (None, *DUPLICATES):
        raise SimcliError(f"--duplicates takes {', '.join(DUPLICATES)}, not {options.duplicates!r}.")
    if options.wide and options.long:
        raise SimcliError("Give --wide or --long, not both.")
    if options.skip_rows < 0:
        raise SimcliError("--skip-rows cannot be negative.")


def check_sheet(options: ReadOptions, *formats: str) -> None:
    """Refuse --sheet unless one of a command's inputs, whose formats these are, has sheets."""
    if options.sheet is not None and not any(REGISTRY[name].sheets for name in formats if name in REGISTRY):
        raise SimcliError(
            "--sheet picks a part of a workbook or a .npz file, and the data is in neither. Leave it out."
        )


def read_content(
    source: Any, options: ReadOptions, has_header: Callable[[Table], bool] | None = None
) -> tuple[str, Table | Dataset]:
    """The name of the format, and what it holds. `has_header` may overrule the guess about a header."""
    name, content = _parse(source, options)
    if isinstance(content, Dataset):
        return name, content
    if has_header and options.header is None and has_header(content) != content.named:
        return read_content(source, replace(options, header=not content.named))
    if not len(content):
        is_guess = content.named and name in ("csv", "tsv", "xlsx", "ods")
        hint = " If its first line is data and no header, use --no-header." * is_guess
        raise SimcliError(f"{content.source} has no rows of values.{hint}")
    return name, without_footer(content) if isinstance(source, Source) else content


def _parse(source: Any, options: ReadOptions) -> tuple[str, Table | Dataset]:
    if isinstance(source, Dataset):
        return "dataset", source
    if not isinstance(source, Source):
        return _imported("objects.read_memory")(source, options)  # type: ignore[no-any-return]
    name = "parquet" if source.is_folder else options.format or _detect(source, options)
    return name, _imported(REGISTRY[name].function)(source, options)


def _imported(path: str) -> Any:
    """A format's function. Each is imported on use, since many need a slow library."""
    module, function = path.split(".")
    return getattr(import_module(f"simcli.io.formats.{module}"), function)


def _detect(source: Source, options: ReadOptions) -> str:
    name = _by_first_bytes(source) or _by_suffix(source) or _by_opening(source, options) or "csv"
    return "baskets" if name in ("csv", "tsv") and _imported("baskets.recognises")(source, options) else name


def _by_first_bytes(source: Source) -> str | None:
    start = source.data[:MAGIC_BYTES]
    for name, format in REGISTRY.items():
        inside = format.member and any(member.endswith(format.member) for member in source.members)
        if inside or (format.magic and re.match(format.magic, start)):
            return name
    if source.members:
        raise SimcliError(
            f"{source.name} is an archive of {len(source.members)} files. Unpack it and name one."
        )
    for magic, what in UNREADABLE.items():
        if start.startswith(magic):
            raise SimcliError(f"{source.name} is {what}. Save its table as CSV or Parquet.")
    return None


def _by_suffix(source: Source) -> str | None:
    return next((name for name, format in REGISTRY.items() if source.suffix in format.suffixes), None)


def _by_opening(source: Source, options: ReadOptions) -> str | None:
    if options.delimiter or options.skip_rows or options.header is not None:
        return None
    opening = source.utf8()[: 1 << 18]
    return next((name for name, f in REGISTRY.items() if f.opening and re.match(f.opening, opening)), None)

"""What every command does around its operation: find the input, open the outputs, write the view."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from simcli.cli import messages
from simcli.errors import SimcliError, ignore
from simcli.report import destination, formats

if TYPE_CHECKING:
    from simcli.report.views import View

_INPUTS = ("source", "against", "names", "test", "predict")


@contextmanager
def delivering(options: dict[str, Any]) -> Iterator[Callable[[View], None]]:
    """Leaves in `options` what the api takes. Outputs are opened first, so that a bad path wastes no work."""
    path, picture, quiet = options.pop("output"), options.pop("plot", None), options.pop("quiet")
    name = options.pop("output_format") or formats.format_of(path)
    note = ignore if quiet else messages.note
    if "file" in options:
        options["source"], options["note"] = options.pop("file") or _piped_input(), note
    if "jobs" in options and not quiet:
        options["progress"] = messages.progress
    inputs = [options[key] for key in _INPUTS if options.get(key)]
    if inputs.count("-") > 1:
        raise SimcliError("Only one input can come from the pipe. Give the other as a file.")
    inputs += [
        spec.rpartition(".py:")[0] + ".py" for text in options.get("metric", ()) for spec in text.split(",")
    ]
    if picture:
        from simcli.report import plots

        plots.require(picture)
        if path and os.path.realpath(path) == os.path.realpath(picture):
            raise SimcliError(f"-o and --plot both name {path}. Give each its own file.")

    with ExitStack() as stack:
        stack.callback(messages.progress.clear)
        canvas = picture and stack.enter_context(destination.opened(picture, inputs))
        file = stack.enter_context(destination.opened(path, inputs))

        def deliver(view: View) -> None:
            if canvas:
                plots.draw(view.result, canvas, formats.extension(picture), note)
            formats.write(view, name, messages.progress.beside(file), None if quiet else note)

        yield deliver


def _piped_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("Name a FILE, or pipe one in.", click.get_current_context())
    return "-"

"""What every command does around its operation: find the input, open the outputs, write the view."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from simcli.cli import messages, signals
from simcli.errors import SimcliError, ignore
from simcli.report import destination, formats

if TYPE_CHECKING:
    from simcli.report.views import View


_INPUTS = ("source", "source2", "against", "names", "test", "predict", "truth", "labels")

signals.cleanups += [destination.discard_drafts, messages.progress.clear]


def deliver[Result](
    operation: Callable[..., Result], view: Callable[[Result], View[Any]], options: dict[str, Any]
) -> Result:
    """Outputs are checked and opened first, so that a bad path wastes no work."""
    path, picture, quiet = options.pop("output"), options.pop("plot", None), options.pop("quiet")
    name = options.pop("output_format") or formats.format_of(path, getattr(view, "ARRAYS", ()))
    note = ignore if quiet else messages.note
    if "file" in options:
        file = options.pop("file")
        options["source"], options["note"] = _piped_input() if file is None else file, note
    inputs = _inputs(options)

    with ExitStack() as pending:
        pending.callback(messages.progress.clear)
        if "jobs" in options:
            from simcli.jit import before_compiling, rehearsals

            if not quiet:
                options["progress"], before_compiling[:] = messages.progress, [messages.compiling]
            if options["jobs"] != 1:
                pending.enter_context(rehearsals.allowed())
                signals.cleanups.append(rehearsals.end)
        if picture is not None:
            from simcli.report import plots

            plots.require(picture)
            if path and os.path.realpath(path) == os.path.realpath(picture):
                raise SimcliError(f"-o and --plot both name {path}. Give each its own file.")
            canvas = pending.enter_context(destination.opened(picture, inputs))
        try:
            with destination.opened(path, inputs) as output:
                result = operation(**options)
                if picture is not None:
                    with destination.reporting_failure(picture):
                        plots.draw(result, canvas, formats.extension(picture), note)
                        canvas.flush()
                formats.write(view(result), name, messages.progress.beside(output), None if quiet else note)
        except BrokenPipeError:
            pending.close()  # the picture is whole, and `| head` is no reason to lose it
            raise
    return result


def _inputs(options: dict[str, Any]) -> list[str]:
    inputs = [options[key] for key in _INPUTS if options.get(key)] + [*options.get("more_files", ())]
    if inputs.count("-") > 1:
        raise SimcliError("Only one input can come from the pipe. Give the other as a file.")
    specs = [
        spec.strip()
        for key in ("metric", "metric2")
        for text in options.get(key, ())
        for spec in text.split(",")
    ]
    return inputs + [spec.rpartition(".py:")[0] + ".py" for spec in specs if ".py:" in spec]


def _piped_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("Name a FILE, or pipe one in.")
    return "-"

"""The `simcli` command, and how each way of failing ends."""

import os
from importlib import import_module

import click

from simcli import system
from simcli.cli import messages
from simcli.errors import SimcliError, suggest

_QUESTIONS = {
    "Which rows are alike?": ("neighbors", "pairwise", "explain", "match"),
    "What is in a file with no label?": ("cluster", "outliers", "map"),
    "What do the nearest rows predict?": ("classify", "regress", "recommend"),
    "Which metric suits the data?": ("compare", "check", "metrics"),
    "Getting started": ("inspect", "sample", "completion"),
}
_COMMANDS = [name for names in _QUESTIONS.values() for name in names]


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for question, names in _QUESTIONS.items():
            formatter.write(f"\n{question}\n")
            commands = [(name.ljust(10), self.get_command(ctx, name)) for name in names]
            with formatter.indentation():
                formatter.write_dl([(name, each.get_short_help_str(80)) for name, each in commands if each])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = {"neighbours": "neighbors"}.get(cmd_name, cmd_name)
        if name in _COMMANDS:
            return getattr(import_module(f"simcli.cli.commands.{name}"), name)  # type: ignore[no-any-return]
        if not ctx.resilient_parsing:
            ctx.fail(f"No such command {cmd_name!r}.{suggest(cmd_name, _COMMANDS)}")
        return None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="simcli", prog_name="simcli")
def simcli() -> None:
    """How alike are the rows of a file, and which measure of likeness suits them?

    \b
    simcli sample films | simcli neighbors -k 2
    simcli sample wine | simcli compare
    """


def run(arguments: list[str]) -> int:
    """Returns the exit status. click's own `main` would give 1 for a closed pipe and for an interrupt."""
    try:
        if instruction := os.environ.get("_SIMCLI_COMPLETE"):
            from click.shell_completion import shell_complete

            return shell_complete(simcli, {}, "simcli", "_SIMCLI_COMPLETE", instruction)
        with simcli.make_context("simcli", arguments or ["--help"]) as context:
            simcli.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        hint = f"\nSee: {error.ctx.command_path} --help" if error.ctx else ""
        messages.error(" ".join(error.format_message().split()) + hint)
    except SimcliError as error:
        messages.error(str(error))
    except MemoryError:
        messages.error("Out of memory. Try a lower --memory or fewer --jobs, or fewer rows with --query.")
    except BrokenPipeError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            messages.error(f"{error.filename or 'Could not write the output'}: {error.strerror}.")
        elif os.environ.get("SIMCLI_DEBUG"):
            raise
        else:
            messages.error(_unexpected(error))
    else:
        return 0
    return 2


def _unexpected(error: Exception) -> str:
    """Short of memory, threads fail to start and libraries to load, each with an exception of its own."""
    first_line = str(error).partition("\n")[0][:200]
    capped = system.memory_is_capped()
    cause = "ulimit caps the memory, which may be why." if capped else "This was unexpected."
    return f"{type(error).__name__}: {first_line}\n{cause} For details, set SIMCLI_DEBUG=1."

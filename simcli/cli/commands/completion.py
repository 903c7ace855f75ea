"""simcli completion"""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and metrics.

    \b
    eval "$(simcli completion bash)"    # in ~/.bashrc
    eval "$(simcli completion zsh)"     # in ~/.zshrc, after compinit
    simcli completion fish | source     # in ~/.config/fish/config.fish
    """
    script = _SHELLS[shell](context.find_root().command, {}, "simcli", "_SIMCLI_COMPLETE").source()
    # click's fish script cuts a word at its first comma, which would spoil `-m cosine,tanimoto`.
    click.echo(script.replace('string split ","', 'string split -m 1 ","'))

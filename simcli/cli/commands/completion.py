"""simcli completion"""

import click
from click.shell_completion import shell_complete


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and metrics.

    \b
    eval "$(simcli completion bash)"    # in ~/.bashrc
    eval "$(simcli completion zsh)"     # in ~/.zshrc, after compinit
    simcli completion fish | source     # in ~/.config/fish/config.fish
    """
    shell_complete(context.find_root().command, {}, "simcli", "_SIMCLI_COMPLETE", f"{shell}_source")

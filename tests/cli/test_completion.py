"""Tab completion, in the shells themselves."""

import shutil
from pathlib import Path

import pytest

SET_UP = {
    "bash": ("bash --norc -i", 'eval "$(simcli completion bash)"'),
    "zsh": ("zsh -f -i", 'autoload compinit; compinit -u -D; eval "$(simcli completion zsh)"'),
}


def require(name):
    if not shutil.which(name):
        pytest.skip(f"no {name}")


@pytest.mark.parametrize("name", SET_UP)
def test_tab_completes_commands_files_and_metrics(terminal, name):
    require(name)
    program, set_up = SET_UP[name]
    session = terminal(f"HISTFILE=history exec {program}")
    session.type(f"{set_up}; echo ready$((1 + 1))\n")
    session.read(until="ready2")
    session.type("simcli pairw\t rati\t -m cosine,tanim\t -o a.csv; exit\n")
    session.read()
    assert {line.partition(",")[0] for line in Path("a.csv").read_text().splitlines()} == {
        "metric", "cosine", "tanimoto",
    }  # fmt: skip


def test_fish(shell):
    require("fish")
    lines = [
        "simcli pairwise -m cosine,maha",
        "simcli check o",
        "simcli classify --scale ro",
        "simcli inspect wi",
    ]
    script = "simcli completion fish | source" + "".join(f'; complete -C "{line}"' for line in lines)
    offered = [row[0] for row in shell(f"HOME=$PWD fish --no-config -c '{script}'").rows("\t")]
    assert offered == ["cosine,mahalanobis", "cosine,mahalanobis-pooled", "order", "robust", "wine.csv"]

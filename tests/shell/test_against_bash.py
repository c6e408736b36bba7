"""On generated scripts with known inputs, the interpreter and real bash agree."""

import os
import re
import shutil
import subprocess

import pytest

from matrixaudit.unknown import is_known
from tests.support.script_generator import ENVIRONMENT, ScriptGenerator
from tests.support.shell import effects_of

SEEDS = range(60)


def run_bash(text, folder):
    script, output = folder / "script.sh", folder / "output"
    script.write_text(text, encoding="utf-8")
    output.write_text("")
    env = ENVIRONMENT | {"PATH": os.environ["PATH"], "GITHUB_OUTPUT": output, "LC_ALL": "C.UTF-8"}
    done = subprocess.run(["bash", script], cwd=folder, env=env, capture_output=True, timeout=60)
    records = re.findall(r"(?s)(\w+)(?:<<END\n(.*?)\nEND|=(.*?))\n", output.read_text("utf-8"))
    return done.returncode, {name.lower(): block or line for name, block, line in records}


def interpret(text, is_file):
    """The status and the outputs, or None unless all are known."""
    step, files = ("bash script.sh", {"script.sh": text}) if is_file else (text, None)
    effects = effects_of(step, files, ENVIRONMENT, options=frozenset(), is_gate=True)
    if effects.status is None or not is_known("".join(effects.outputs.values())):
        return None
    return effects.status, dict(effects.outputs)


@pytest.mark.skipif(os.uname().sysname != "Linux" or not shutil.which("bash"), reason="needs GNU")
@pytest.mark.parametrize("is_file", [False, True], ids=["step", "file"])
def test_outputs_and_status_equal_those_of_bash(tmp_path, is_file):
    known = 0
    for seed in SEEDS:
        text = ScriptGenerator(seed).script()
        if ours := interpret(text, is_file):
            known += 1
            assert ours == run_bash(text, tmp_path), f"seed {seed}:\n{text}"
    assert known >= 0.95 * len(SEEDS)

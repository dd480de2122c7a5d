import re
import subprocess
from pathlib import Path

from conftest import BUILD, ENVIRONMENT, python_with_torch

TUTORIAL = Path(__file__).parents[2] / "docs/terminal.md"


def test_the_tutorial_runs_as_written(tmp_path):
    script = "".join(re.findall(r"^```sh\n(.*?)^```", TUTORIAL.read_text(), re.MULTILINE | re.DOTALL))
    settings = {
        "PATH": f"{BUILD / 'bin'}:{ENVIRONMENT['PATH']}",
        "EVOKERNEL_PYTHON": str(python_with_torch()),
    }
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=ENVIRONMENT | settings,
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    for line in ("numeric failure", "refused, as it should be", "Nothing was recorded", "the kernel matches"):
        assert line in done.stdout

"""The docs' Python examples, run as they are printed. They need nothing but the package."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bco

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "crates/bco-python/README.md"])
def test_the_examples_run(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert blocks
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("src", "tests"))
    Path("script.py").write_text("\n".join(blocks), encoding="utf-8")
    subprocess.run([sys.executable, "-W", "error", "script.py"], check=True)


def test_the_command_tunes_a_program(command):
    program = ["awk", "BEGIN { print ({x} - 3)^2 }"]
    output = command("tune", "run", "demo.state", "--knob=x=0:10", "--rounds=30", "--", *program)
    assert float(re.search(r"^x = ([\d.]+)", output, re.MULTILINE)[1]) == pytest.approx(3, abs=0.5)
    with pytest.raises(subprocess.CalledProcessError):
        command("tune", "status", "missing.state")


def test_everything_public_has_a_docstring():
    for name in bco.__all__:
        item = getattr(bco, name)
        members = vars(item).items() if inspect.isclass(item) else []
        methods = [member for own, member in members if not own.startswith("_") and inspect.isroutine(member)]
        assert all(inspect.getdoc(each) for each in [item, *methods]), name

"""The tests run on the installed package, each in an empty folder."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the `bco` command that was installed with the package, and returns what it prints."""

    def run(*arguments):
        program = Path(sys.executable).with_name("bco")
        return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    return run

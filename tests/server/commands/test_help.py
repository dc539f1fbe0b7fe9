import shlex
import subprocess
import sys

import pytest

from server import cli
from server.options import OPTIONS
from tools.settings import flag


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_is_listed_and_its_examples_parse(fieldglass, name, monkeypatch):
    assert f"\n  {name} " in fieldglass("--help").out
    examples = [
        line for line in fieldglass("help", name).out.splitlines() if line.startswith("  fieldglass ")
    ]
    monkeypatch.setattr(f"server.commands.{name}.run", lambda *_: 7)
    assert {fieldglass(*shlex.split(example)[1:]).status for example in examples} == {7}


def test_only_serve_lists_every_setting(fieldglass):
    served = fieldglass("serve", "--help").out
    assert all(flag(option) in served for option in OPTIONS)
    assert "--proxy" not in fieldglass("install", "--help").out


def test_an_unknown_command_names_the_others(fieldglass):
    ended = fieldglass("instal", "zed")
    assert (ended.status, "uninstall" in ended.err) == (2, True)


def test_the_overview_imports_nothing_heavy():
    command = [sys.executable, "-P", "-X", "importtime", "-m", "server", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "server.cli" in imported
    assert imported.isdisjoint({"mcp", "numpy", "playwright", "httpx", "tqdm", "lxml"})

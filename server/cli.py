"""Web search, page reading, a real browser and your own files, for any MCP host."""

import argparse
import io
import logging
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from server.options import OPTIONS, BadSettings, add_options, settings_from
from tools.settings import Settings


@dataclass(frozen=True, slots=True)
class Command:
    """Its module in `server.commands` has `run`, perhaps `add_arguments`, and its help as a docstring."""

    words: str
    """What the usage line shows before the options."""
    settings: Collection[str]
    """Those that its help describes. It accepts them all."""
    examples: Sequence[str] = ()
    needs_settings_file: bool = True
    """Otherwise it also runs while that file is broken."""


COMMANDS = {
    "serve": Command("", OPTIONS, ["--root ~/Documents --read-only", "--transport http --port 8000"]),
    "install": Command(
        "HOST ",
        ("root", "read_only", "consent", "reply_bytes", "tools"),
        [
            "claude-desktop --root ~/Documents",
            "vscode --config .vscode/mcp.json --root . --read-only",
            "codex --print",
        ],
    ),
    "uninstall": Command(
        "HOST ", (), ["cursor", "claude-code --config .mcp.json"], needs_settings_file=False
    ),
    "setup": Command("", ("model", "model_dir", "browser"), ["", "--browser /opt/chromium/chrome"]),
    "doctor": Command(
        "",
        ("root", "providers", "data_dir", "settings"),
        ["--root ~/Documents", "--online --providers wikipedia,github"],
        needs_settings_file=False,
    ),
    "index": Command("", ("root", "exclude", "data_dir"), ["--root ~/Documents --exclude '*.log'"]),
    "call": Command(
        "TOOL [KEY=VALUE ...] ",
        ("root", "allow_host", "providers", "reply_bytes"),
        ['web_search query="tide tables" when=week', "read path=report.pdf page=3 --root ."],
    ),
    "login": Command("URL ", ("browser", "allow_host", "data_dir"), ["example.com"]),
}

_FIRST_STEPS = """\
first steps:
  fieldglass setup
  fieldglass install claude-desktop --root ~/Documents
  fieldglass doctor

With no command, it serves. `fieldglass COMMAND --help` tells more."""
_EVERY_SETTING = """\
Each setting is also a variable (FIELDGLASS_REPLY_BYTES) and a key in the settings
file (reply_bytes). Flags beat variables, which beat the file."""
_MORE_SETTINGS = "It accepts every setting: `fieldglass serve --help` lists them all."
_LAYOUT = partial(argparse.RawDescriptionHelpFormatter, max_help_position=30)


def main() -> int:
    name, *words = _with_command(sys.argv[1:])
    module = _module(name)
    arguments = _parser(name, module).parse_intermixed_args(words)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    if name != "serve" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path may not fit the console's encoding.
    try:
        return int(module.run(_settings(COMMANDS[name], arguments), arguments))
    except BadSettings as error:
        print(f"fieldglass: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _module(name: str) -> ModuleType:
    return import_module(f"server.commands.{name}")


def _with_command(words: list[str]) -> list[str]:
    """Exits where the words ask for the overview or the version, or name no command."""
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        return ["serve", *words]
    if words[0] not in COMMANDS:
        _overview().parse_args(words)
    return words


def _overview() -> argparse.ArgumentParser:
    summaries = [f"  {name:<11}{(_module(name).__doc__ or '').splitlines()[0]}" for name in COMMANDS]
    parser = argparse.ArgumentParser(
        "fieldglass",
        usage="%(prog)s [COMMAND] [options]",
        description="\n".join([__doc__, "", "commands:", *summaries]),
        epilog=_FIRST_STEPS,
        formatter_class=_LAYOUT,
    )
    parser.add_argument("--version", action="version", version=f"fieldglass {version('fieldglass')}")
    parser.add_argument("command", metavar="COMMAND", choices=COMMANDS, help=argparse.SUPPRESS)
    return parser


def _parser(name: str, module: ModuleType) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    examples = "".join(f"  fieldglass {name} {example}".rstrip() + "\n" for example in command.examples)
    parser = argparse.ArgumentParser(
        f"fieldglass {name}",
        usage=f"%(prog)s {command.words}[options]",
        description=f"{(module.__doc__ or '').rstrip()}\n\nexamples:\n{examples}",
        epilog=_EVERY_SETTING if command.settings is OPTIONS else _MORE_SETTINGS,
        formatter_class=_LAYOUT,
    )
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    add_options(parser, command.settings)
    return parser


def _settings(command: Command, arguments: argparse.Namespace) -> Settings:
    try:
        return settings_from(arguments)
    except BadSettings:
        if command.needs_settings_file:
            raise
        return settings_from(arguments, with_file=False)

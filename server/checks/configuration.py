"""Checks the settings, and the entries that hosts have for Fieldglass."""

import argparse
import difflib
import os
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from server.checks.findings import Finding, failed, note, ok
from server.hosts.catalog import HOST_NAMES, HOSTS, Host
from server.hosts.config_file import Configuration
from server.options import OPTIONS, BadSettings, settings_among, settings_from, variable
from tools.settings import Settings


def settings_file(arguments: argparse.Namespace) -> Iterator[Finding]:
    try:
        file = settings_from(arguments).settings_file
    except BadSettings as error:
        advice = "Correct the file: the server does not start until then. The checks below go without it."
        yield failed("Settings", str(error), advice)
    else:
        yield ok("Settings", f"read from {file}" if file.exists() else f"no file at {file}, and none needed")
    known = list(map(variable, OPTIONS))
    for name in os.environ:
        if name.startswith(variable("")) and name not in known:
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            yield note("Settings", f"{name} is not a setting", f"Unset it, or rename it to {nearest}.")


def hosts(_: Settings) -> Iterator[Finding]:
    findings = [finding for host in HOSTS for finding in _host(host)]
    advice = f"Run `fieldglass install HOST`, with one of {HOST_NAMES}."
    yield from findings or [note("Hosts", "none has Fieldglass in its file for all projects", advice)]


def _host(host: Host) -> Iterator[Finding]:
    try:
        configuration = Configuration(host)
    except BadSettings as error:
        yield note(host.label, "its configuration cannot be checked", str(error))
        return
    if (entry := configuration.entry) is not None:
        yield _entry(host, entry, f"the entry in {configuration.file}")
        for flaw in configuration.flaws:
            yield note(host.label, "it may not read its configuration", flaw)


def _entry(host: Host, entry: Mapping[str, Any], which: str) -> Finding:
    again = f"Run `fieldglass install {host.name}` with the options that you want."
    command, words = entry.get("command"), entry.get("args", [])
    if command is None and entry.keys() & {"url", "httpUrl"}:
        return ok(host.label, f"{which} names a server by its address, which was not tried")
    if not (isinstance(command, str) and isinstance(words, list)):
        return failed(host.label, f"{which} needs a command and a list of args", again)
    if not shutil.which(command):
        return failed(host.label, f"{which} runs {command}, which is missing or not a program", again)
    try:
        roots = settings_among(list(map(str, words))).roots
    except BadSettings as error:
        return failed(host.label, f"{which} has a bad option ({error})", again)
    # A host fills in its own variables, such as ${workspaceFolder}.
    if missing := [root for root in roots if not os.path.exists(root) and "$" not in str(root)]:
        return failed(host.label, f"{which} has the root {missing[0]}, which does not exist", again)
    if not os.path.isabs(command):
        return note(host.label, f"{which} needs {command} on PATH, which hosts often shorten", again)
    if entry.get("enabled") is False or entry.get("disabled") is True:
        return note(host.label, f"{which} is switched off", f"Switch it on in {host.label}.")
    return ok(host.label, f"{which} runs {command}")

"""Runs the checks in turn, and prints what they find."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from tqdm import tqdm

from server.checks import configuration, programs, storage
from server.checks.findings import Finding, Verdict, failed
from tools.settings import Settings

Check = Callable[[Settings], Iterable[Finding]]


def report(settings: Settings, checks: Mapping[str, Check]) -> int:
    """Returns the exit status."""
    verdicts: Counter[Verdict] = Counter()
    shape = "Checking {desc} {bar} {n}/{total}"
    with tqdm(total=len(checks), bar_format=shape, leave=False, disable=None) as bar:
        for name, check in checks.items():
            bar.set_description_str(name)
            for finding in _findings(name, check, settings):
                verdicts[finding.verdict] += 1
                bar.write(str(finding))
            bar.update()
    failures = verdicts[Verdict.FAILED]
    print(f"\n{failures} of {verdicts.total()} checks failed." if failures else "\nNothing failed.")
    if "Providers" not in checks:
        print("The search providers were not asked: --online does that.")
    return 1 if failures else 0


def every_check(arguments: argparse.Namespace) -> dict[str, Check]:
    checks: dict[str, Check] = {
        "Settings": lambda _: configuration.settings_file(arguments),
        "SQLite": programs.sqlite,
        "Grep": programs.grep,
        "Roots": storage.roots,
        "Data folder": storage.data_folder,
        "Index": storage.index,
        "Watcher": storage.watcher,
        "Model": programs.model,
        "Browser": programs.browser,
        "Hosts": configuration.hosts,
    }
    if arguments.online:
        from server.checks.providers import providers

        checks["Providers"] = providers
    return checks


def _findings(name: str, check: Check, settings: Settings) -> Iterator[Finding]:
    try:
        yield from check(settings)
    except Exception as error:  # a broken installation fails in any way, and the other checks still help
        yield failed(name, f"the check itself failed ({error!r})", programs.REINSTALL)

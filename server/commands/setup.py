"""Get the embedding model, and find or install a browser.

Downloads only what is missing or damaged, then makes the checks of `fieldglass
doctor`. The exit status is 1 if one of them failed.
"""

import argparse

from server.commands.doctor import add_arguments as add_arguments
from tools.settings import Settings


def run(settings: Settings, arguments: argparse.Namespace) -> int:
    from server.checks.installs import get_browser, get_model
    from server.checks.report import every_check, report

    # Before the report, so that the downloads have the terminal for their own progress bars.
    model, browser = get_model(settings), get_browser(settings)
    return report(settings, every_check(arguments) | {"Model": lambda _: model, "Browser": lambda _: browser})

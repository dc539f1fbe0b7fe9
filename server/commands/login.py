"""Sign in to a site by hand, in a visible browser window.

When you are signed in, press Enter or close the window. The cookies and local storage are kept in the
data folder, and chats use them only if the server runs with --browser-profile.
"""

import argparse
import sys

import anyio

from indexing.text.urls import with_scheme
from tools.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", help="The site's address.")


def run(settings: Settings, arguments: argparse.Namespace) -> int:
    from tools.web.browser.profile import profile_path
    from tools.web.browser.sign_in import sign_in

    print("Sign in, then press Enter here or close the browser's window.", flush=True)
    if failure := anyio.run(sign_in, with_scheme(arguments.url), settings):
        print(f"fieldglass: {failure.what} {failure.advice}", file=sys.stderr)
        return 1
    print(f"Saved in {profile_path(settings)}. Delete that file to sign out of everything.")
    if not settings.browser_profile:
        print("Chats will use it only if you start the server with --browser-profile.")
    return 0

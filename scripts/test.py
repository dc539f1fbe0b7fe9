"""Runs the tests, after installing the packages, the model and Chromium. Arguments go to pytest.

A first argument of --extras also installs the ocr and train extras, without which their tests skip.
"""

import os
import shutil
import subprocess
import sys
import tempfile

from environment import CHECKOUT, PROGRAMS, install

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")


def install_with_apt(*packages: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if shutil.which(apt[0]):
        print(f"Installing {' and '.join(packages)} with apt-get", file=sys.stderr)
        subprocess.call([*apt, "update"])
        subprocess.call([*apt, "install", "--no-install-recommends", *packages], stdout=subprocess.DEVNULL)


def set_up() -> int:
    """Setup also checks the roots and the data folder, and the developer's own are not the tests' concern."""
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as data:
        return subprocess.call([PROGRAMS / "fieldglass", "setup", "--root", root, "--data-dir", data])


with_extras = sys.argv[1:2] == ["--extras"]
install("[dev,ocr,train]" if with_extras else "[dev]")
if shutil.which("apt-get"):
    # Without Chromium, `fieldglass setup` downloads Playwright's browser, but some networks block that.
    if not any(map(shutil.which, BROWSERS)):
        install_with_apt("chromium")
    if not shutil.which("xvfb-run"):
        install_with_apt("xvfb", "xauth")
pytest = [PROGRAMS / "pytest", "-q", "-n", "logical", *sys.argv[1 + with_extras :]]
sys.exit(set_up() or subprocess.call(pytest, cwd=CHECKOUT))

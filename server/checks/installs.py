"""Downloads the model and a browser where they are lacking, and checks the outcome."""

import subprocess
import sys

from indexing.embeddings import ModelError, download
from server.checks import programs
from server.checks.findings import Finding, Verdict, failed
from tools.settings import Settings
from tools.web.browser import discovery

INSTALL_BROWSER = (sys.executable, "-P", "-m", "playwright", "install", "--no-shell", "chromium")


def get_model(settings: Settings) -> list[Finding]:
    print("Looking for the model", flush=True)
    if (present := programs.model(settings))[0].verdict is Verdict.OK:
        return present
    print(f"Downloading {settings.model}", flush=True)
    try:
        download(settings.model_dir, settings.model, replace=True)
    except ModelError as error:
        advice = (
            "Check that --model-dir can be written and that the model hub can be reached (HF_ENDPOINT names "
            "a mirror), then run this again. Until then, searches go by words alone."
        )
        return [failed("Model", f"it could not be downloaded ({error})", advice)]
    return programs.model(settings, "Choose another --model, or leave that option out.")


def get_browser(settings: Settings) -> list[Finding]:
    print("Looking for a browser", flush=True)
    if not (settings.browser or discovery.find_browser(settings)):
        print("Installing Chromium", flush=True)
        subprocess.run(INSTALL_BROWSER, stdin=subprocess.DEVNULL, check=False)
        if not discovery.find_browser(settings):
            return [failed("Browser", "Chromium could not be installed", programs.GET_BROWSER)]
    return programs.browser(settings)

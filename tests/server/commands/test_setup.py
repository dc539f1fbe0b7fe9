import sys

import pytest

from indexing.embeddings import WEIGHTS, model_folder
from server.checks import installs
from tools.web.browser import discovery


@pytest.fixture
def setup(model_dir, fieldglass, flags, monkeypatch):
    monkeypatch.setattr(installs, "INSTALL_BROWSER", (sys.executable, "-c", "raise SystemExit(1)"))
    return lambda *more: fieldglass("setup", *flags, *more)


def test_the_model_is_fetched_once_and_again_only_when_damaged(hub, setup, tmp_path):
    def model():
        return setup("--browser", tmp_path / "missing").finding("Model")[:2], hub.downloads(WEIGHTS)

    assert (model(), model()) == (("ok", 1), ("ok", 1))
    (model_folder(tmp_path / "models") / WEIGHTS).write_text("damaged")
    assert model() == ("ok", 2)


def test_a_failed_download_gives_the_remedy_and_the_rest_is_still_checked(hub, setup):
    hub.routes.clear()
    ended = setup("--browser", sys.executable)
    assert (ended.status, "HF_ENDPOINT" in ended.finding("Model")) == (1, True)
    assert "does not start" in ended.finding("Browser")
    assert ended.finding("SQLite").startswith("ok")


def test_a_browser_is_installed_or_the_remedy_given(setup, model_dir, real_browser, tmp_path, monkeypatch):
    installed = tmp_path / "installed"
    monkeypatch.setattr(discovery, "find_browser", lambda _: real_browser if installed.exists() else None)
    assert "chromium package" in setup("--model-dir", model_dir).finding("Browser")
    monkeypatch.setattr(installs, "INSTALL_BROWSER", (sys.executable, "-c", f"open({str(installed)!r}, 'x')"))
    assert setup("--model-dir", model_dir).status == 0

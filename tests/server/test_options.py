import os

import pytest

from server.options import BadSettings
from tests.support.program import read_settings, run


@pytest.fixture
def file(tmp_path):
    return tmp_path / "settings.toml"


def test_flags_beat_variables_which_beat_the_file(file, monkeypatch):
    file.write_text('consent = "deny"\nreply-bytes = 2000\nport = 1\ntoken = "sesame"')
    monkeypatch.setenv("FIELDGLASS_REPLY_BYTES", "3000")
    monkeypatch.setenv("FIELDGLASS_PORT", "2")
    settings = read_settings(["--port", "3"])
    assert (settings.consent, settings.reply_bytes, settings.port) == ("deny", 3000, 3)
    assert settings.token.get_secret_value() == "sesame"


def test_a_file_saved_on_windows_names_folders_from_its_own(file):
    file.write_bytes('ROOT = ["a,b", "~work"]\r\n'.encode("utf-8-sig"))
    assert read_settings([]).roots == (file.resolve().parent / "a,b", file.resolve().parent / "~work")


def test_lists_in_variables(monkeypatch, root):
    monkeypatch.setenv("FIELDGLASS_ROOT", f"{root / 'a'}{os.pathsep}{root / 'b'}")
    monkeypatch.setenv("FIELDGLASS_TOOLS", "read, fetch")
    settings = read_settings([])
    assert (settings.roots, settings.tools) == ((root / "a", root / "b"), ("read", "fetch"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("rot = 1", "rot"),
        ("root = [", "TOML"),
        ('consent = "maybe"', "--consent"),
        ('tools = "reed"', "reed"),
        ('providers = "altavista"', "altavista"),
        ('provider_url = "gihtub=http://127.0.0.1:9"', "gihtub"),
    ],
)
def test_a_bad_setting_is_named(text, named, file):
    file.write_text(text)
    with pytest.raises(BadSettings, match=named):
        read_settings([])


async def test_tools_limits_what_is_offered_and_served(connect):
    async with connect("--tools", "read") as assistant:
        assert [tool.name for tool in (await assistant.client.list_tools()).tools] == ["read"]
        assert (await assistant.call("fetch", url="a.example")).error == "unknown_tool"


def test_a_typed_call_is_consent_and_its_status_tells_an_error(flags, site):
    options = [*flags, "--consent", "ask", "--allow-host", site.host]
    found = run("call", "fetch", *options, f"url={site.page('/', 'Grüße')}")
    assert (found.returncode, "Grüße" in found.stdout) == (0, True)
    missing = run("call", "read", "path=missing.txt", *options)
    assert (missing.returncode, missing.stdout[:17]) == (1, "Error (not_found)")


def test_a_parameter_typed_twice_is_refused(flags):
    ended = run("call", "read", "path=a", "path=b", *flags)
    assert ended.returncode == 2
    assert "Repeated: path" in ended.stderr

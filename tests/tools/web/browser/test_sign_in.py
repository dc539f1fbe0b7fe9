"""`fieldglass login`, on a virtual screen."""

import json
import shutil
import stat
import subprocess

import pytest

from tests.support.program import PROGRAM


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="a visible window needs xvfb-run")
async def test_a_sign_in_by_hand_is_kept_privately_and_used_only_by_choice(flags, site, connect, tmp_path):
    start = site.page("/", "<p>Welcome", headers={"Set-Cookie": "who=ada; HttpOnly"})
    account = site.route("/me", lambda request, response: response.reply(f"<p>{request.headers['Cookie']}"))
    command = ["xvfb-run", "-a", PROGRAM, "login", start, *flags, "--allow-host", site.host]
    assert "--browser-profile" in subprocess.check_output(command, input="\n", text=True)
    profile = tmp_path / "data" / "browser-profile.json"
    assert stat.S_IMODE(profile.stat().st_mode) == 0o600 and json.loads(profile.read_text())["version"] == 1
    async with connect("--allow-host", site.host) as assistant:
        assert (await assistant.call("fetch", url=account)).body == "None"
    async with connect("--allow-host", site.host, "--browser-profile") as assistant:
        assert (await assistant.call("fetch", url=account)).body == "who=ada"
        assert (await assistant.call("web_browse", url=account)).body == "who=ada"


def test_a_private_address_is_refused_before_a_window_opens(flags, site):
    done = subprocess.run([PROGRAM, "login", site.url, *flags], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "--allow-host" in done.stderr and not site.requests

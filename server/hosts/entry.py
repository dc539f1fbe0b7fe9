"""Turns the options given to `install` into a host's entry."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import SecretStr

from server.hosts.catalog import Host
from server.options import HTTP_OPTIONS, variable
from tools.settings import Settings, flag

HIDDEN = "<hidden>"
_PLACES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "PLAYWRIGHT_BROWSERS_PATH")
"""Hosts do not pass these on, and without them the server would not find what `setup` and `index` made."""
_REMOTE_KEYS = ("url", "httpUrl", "serverUrl", "headers", "http_headers", "bearer_token_env_var")
"""Beside a command, these make a host refuse the entry or ignore the command."""
_HAS_PASSWORD = re.compile(r"://[^/]*@")


def entry_for(
    host: Host, program: Sequence[str], settings: Settings, given: Collection[str], old: Mapping[str, Any]
) -> dict[str, Any]:
    """`given` names the options to carry. The arguments of the `old` entry are replaced; the rest stays."""
    arguments = [*program[1:], "serve"]
    env = {name: os.environ[name] for name in _PLACES if os.getenv(name)} | dict(old.get("env") or {})
    for option, value in settings.model_dump(by_alias=True).items():
        if option in given and option not in HTTP_OPTIONS:
            if secret := _secret(value):
                env[variable(option)] = secret
            else:
                arguments += _words(option, value)
    if "reply_bytes" not in settings.model_fields_set and variable("reply_bytes") not in env:
        arguments += _words("reply_bytes", host.reply_bytes)
    if settings.transport != "stdio":
        arguments += _words("transport", "stdio")
    kept = {key: "stdio" if key == "type" else old[key] for key in old if key not in _REMOTE_KEYS}
    return {**host.defaults, **kept, "command": program[0], "args": arguments} | ({"env": env} if env else {})


def holds_keys(entry: Mapping[str, Any]) -> bool:
    return any(name.startswith(variable("")) for name in entry.get("env") or ())


def without_keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    """For showing."""
    env = {name: value if name in _PLACES else HIDDEN for name, value in entry.get("env", {}).items()}
    return {**entry, "env": env} if env else dict(entry)


def _secret(value: object) -> str | None:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return text if _HAS_PASSWORD.search(text) else None


def _words(option: str, value: object) -> list[str]:
    if isinstance(value, tuple):
        return [word for item in value for word in _words(option, item)]
    if isinstance(value, bool | SecretStr):
        return [flag(option)] if value is True else []
    return [f"{flag(option)}={value}"] if str(value).startswith("-") else [flag(option), str(value)]

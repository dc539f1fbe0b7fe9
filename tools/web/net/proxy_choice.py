"""Proxy selection from the setting, the environment and the system, with NO_PROXY."""

import urllib.request
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from tools.settings import Settings

_LOOPBACK = "localhost,127.0.0.0/8,::1"


def proxy_for(settings: Settings, url: str) -> str | None:
    """The setting, else the environment's, else the system's. It may hold a password: never show it."""
    target = urlsplit(url)
    host, port = target.hostname or "", target.port or (80 if target.scheme == "http" else 443)
    environment = urllib.request.getproxies_environment()
    if _is_listed(host, port, environment.pop("no", "")):
        return None
    if settings.proxy:
        proxy: str | None = settings.proxy.get_secret_value().strip()
    else:
        proxies = environment or _system_proxies(host, port)
        proxy = proxies.get(target.scheme) or proxies.get("all")
    if not proxy or proxy.lower() == "none":
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _system_proxies(host: str, port: int) -> dict[str, str]:
    """Those of macOS and Windows, whose browsers also keep loopback away from them."""
    proxies = urllib.request.getproxies()
    if not proxies or _is_listed(host, port, _LOOPBACK) or urllib.request.proxy_bypass(host):
        return {}
    return proxies


def _is_listed(host: str, port: int, no_proxy: str) -> bool:
    return any(_covers(entry, host, port) for entry in no_proxy.lower().replace(",", " ").split())


def _covers(entry: str, host: str, port: int) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    domain = entry.lstrip("*.")
    names = (host.removesuffix("."), f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    return entry == "*" or any(name == domain or name.endswith(f".{domain}") for name in names)

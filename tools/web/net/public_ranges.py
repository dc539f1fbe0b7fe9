"""Tells public IP addresses and host names from private and reserved ones."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

import psutil

IP = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_LOCAL_ENDINGS = (
    *("arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "localhost", "private"),
)
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# `is_global` passes these on some or all of the Python versions that we support.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's service endpoint on the host machine
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "224.0.0.0/4",  # multicast
        "2001::/23",  # protocol assignments, among them Teredo
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
)


def is_public(address: IP, own_networks: Iterable[Network]) -> bool:
    if isinstance(address, IPv6Address):
        # On an IPv6-only network, this is how every IPv4 site resolves.
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]), own_networks)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in network for network in (*_NOT_PUBLIC, *own_networks))


def networks_of_this_computer() -> list[Network]:
    """This computer's addresses and their IPv6 neighbours, which can look public."""
    prefixes = {socket.AF_INET: 32, socket.AF_INET6: 64}
    return [
        ip_network((entry.address.partition("%")[0], prefixes[entry.family]), strict=False)
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in prefixes
    ]


def is_public_name(name: str) -> bool:
    """All that can be told of a name without its addresses."""
    rest, _, ending = name.rpartition(".")
    return bool(rest) and ending[:1].isalpha() and ending not in _LOCAL_ENDINGS

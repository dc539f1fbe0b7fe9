"""Serve MCP on stdio, or on HTTP with --transport http."""

import argparse

import anyio

from tools.settings import Settings


def run(settings: Settings, arguments: argparse.Namespace) -> int:
    if settings.transport == "stdio":
        from server.transports.stdio import serve_stdio

        anyio.run(serve_stdio, settings)
    else:
        from server.transports.http import listen, serve_http

        anyio.run(serve_http, settings, listen(settings))
    return 0

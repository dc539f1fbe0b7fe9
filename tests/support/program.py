"""The installed `fieldglass` command."""

import argparse
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from server.options import add_options, settings_from

PROGRAM = str(Path(sys.executable).with_name("fieldglass"))


def run(*words, **options):
    command = [PROGRAM, *map(str, words)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options)


@contextmanager
def http_server(*flags, program=PROGRAM, **options):
    """Yields the server's address, without a path."""
    command = [program, "serve", "--transport", "http", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            address = next(
                found[1] for line in server.stderr if (found := re.match(r"Serving (.*)/mcp", line))
            )
            log = threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True)
            log.start()
            yield address
        finally:
            server.terminate()
            server.wait()
        log.join(5)


def read_settings(flags):
    parser = argparse.ArgumentParser()
    add_options(parser)
    return settings_from(parser.parse_args(flags))

"""Both ends of a low-priority process that works for a server, and ends with it."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class Child:
    """Runs `module` as a program, one run at a time."""

    def __init__(self, module: str) -> None:
        self.closed = threading.Event()
        self._module = module
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: object) -> str | None:
        """Returns when the process has ended, with the reason unless it ended well."""
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW
        try:
            with self._starting:
                if self.closed.is_set():
                    return "the server is closing"
                self._process = process = subprocess.Popen(
                    [sys.executable, "-P", "-m", self._module],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    creationflags=flags,
                )
                assert process.stdin and process.stdout
                process.stdin.write(pickle.dumps(task))
            with process:
                last_words = process.stdout.read().decode(errors="replace").strip()
                code = process.wait()
        except OSError as error:
            return str(error)
        return last_words or (f"it ended with code {code}" if code else None)

    def close(self) -> None:
        with self._starting:
            self.closed.set()
            if self._process and self._process.stdin:
                with suppress(OSError):
                    self._process.stdin.close()
                self._process.kill()


def serve(work: Callable[[Any], None], niceness: int, troubles: tuple[type[Exception], ...]) -> None:
    """The program's side of `Child.run`. `work` must be safe to stop at any moment."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.basicConfig(format="%(asctime)s %(levelname)s indexer: %(message)s")
    try:
        task = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    lower_priority(niceness)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    try:
        work(task)
    except troubles as error:
        print(error, flush=True)


def lower_priority(niceness: int) -> None:
    """Workers inherit it."""
    import psutil

    with suppress(psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            psutil.Process().nice(niceness)


def _exit_with_server() -> None:
    """The server holds the other end of standard input."""
    os.read(0, 1)
    os._exit(0)

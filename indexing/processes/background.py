"""A background job in a low-priority child process: the server's side and the child's."""

import logging
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from indexing.processes.spawn import attach_to_parent, spawn_module


class Child:
    """Runs `module` as a program, one run at a time."""

    def __init__(self, module: str) -> None:
        self.closed = threading.Event()
        self._module = module
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: object) -> str | None:
        """Returns when the process has ended, with the reason unless it ended well."""
        try:
            with ExitStack() as cleanup:
                with self._starting:
                    if self.closed.is_set():
                        return "the server is closing"
                    self._process = process = cleanup.enter_context(spawn_module(self._module))
                    assert process.stdin and process.stdout
                    process.stdin.write(pickle.dumps(task))
                    process.stdin.flush()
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
    receive, replies = attach_to_parent()
    logging.basicConfig(format="%(asctime)s %(levelname)s indexer: %(message)s")
    lower_priority(niceness)
    with replies:
        try:
            work(receive())
        except troubles as error:
            replies.write(str(error).encode(errors="replace"))


def lower_priority(niceness: int) -> None:
    """Workers inherit it."""
    import psutil

    with suppress(psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            psutil.Process().nice(niceness)

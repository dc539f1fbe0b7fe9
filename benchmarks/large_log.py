"""`read` on a generated log by line, offset and query, beside one pass of ripgrep over the same file."""

import argparse
import tempfile
from pathlib import Path

import anyio

from benchmarks.harness import ask, fieldglass, newest_child, report, seconds
from tools.files.search.ripgrep import program

RARE_LINE = "2026-03-04 12:00:00 ERROR the cryogenic pump overheated\n"
LINES_PER_RUN = 10_000


def write_log(path: Path, megabytes: int, encoding: str) -> tuple[int, int]:
    """Returns the line and offset of `RARE_LINE`, which comes last."""
    run = "".join(
        f"2026-03-04 11:{n % 60:02}:00 INFO worker-{n % 7} request {n} accepted for café in {n % 900} ms\n"
        for n in range(LINES_PER_RUN)
    )
    runs = megabytes * 2**20 // len(run.encode(encoding))
    with path.open("w", encoding=encoding, newline="") as file:
        file.writelines([*[run] * runs, RARE_LINE])
    return runs * LINES_PER_RUN + 1, runs * len(run)


async def main(megabytes: int, encoding: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        log, small = Path(scratch, "big.log"), Path(scratch, "small.log")
        line, offset = write_log(log, megabytes, encoding)
        small.write_text(RARE_LINE)
        async with fieldglass("--root", scratch) as client:
            await ask(client, "read", path=str(small), query="pump")
            server = newest_child()
            before = server.memory_info().rss

            async def find(arguments: dict[str, object]) -> None:
                if RARE_LINE.strip() not in await ask(client, "read", path=str(log), **arguments):
                    raise RuntimeError(f"{arguments} missed the line")

            cases: dict[str, dict[str, object]] = {
                "last line, first call": {"line": line},
                "last line, again": {"line": line},
                "last offset": {"offset": offset},
                "query, rare words": {"query": "cryogenic pump"},
                "query, common and rare words": {"query": "worker request overheating"},
            }
            for name, arguments in cases.items():
                peer = await seconds(anyio.run_process([program(), "-in", "cryogenic|pump", str(log)]))
                spent = sum(server.cpu_times()[:2])
                ours = await seconds(find(arguments))
                cpu = sum(server.cpu_times()[:2]) - spent
                print(
                    f"{name}: {ours:.3f} s ({cpu:.2f} s CPU), {ours / peer:.2f} times ripgrep's {peer:.3f} s"
                )
            report("memory growth in MB", (server.memory_info().rss - before) / 2**20, at_most=50)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--encoding", default="utf-8")
    arguments = parser.parse_args()
    anyio.run(main, arguments.megabytes, arguments.encoding)

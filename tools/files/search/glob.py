"""`search_files action=glob`: files by name, from the disk as it is now."""

import os
from collections.abc import Sequence

import anyio

from tools.concurrency import run_detached
from tools.contract import Call
from tools.files.search.filters import answer, date_of, filter_for, time_limit
from tools.files.search.live_walk import LiveWalk
from tools.files.search.tool import SearchFilesParams
from tools.results import Failure, Record, Result

DEFAULT_RESULTS = 30
COUNTING_SECONDS = 1.0
_BATCH_CHARACTERS = 50_000
_ADVICE = "The pattern must fit a whole name: try *word*, or folder/** for what a folder holds."


async def glob_files(params: SearchFilesParams, call: Call) -> Result:
    filters = await run_detached(filter_for, params, [params.query, params.glob], call.services)
    if isinstance(filters, Failure):
        return filters
    call.doing("Listing files")
    offset, count = params.offset or 0, params.max_results or DEFAULT_RESULTS
    walk = LiveWalk(filters, opens_files=False)
    shown: list[str] = []
    total = 0
    with time_limit(call) as limit:
        async for batch in walk.batches(_BATCH_CHARACTERS):
            shown += batch.files[max(offset - total, 0) : max(offset + count - total, 0)]
            total += len(batch.files)
            if total > offset + count:
                limit.deadline = min(limit.deadline, anyio.current_time() + COUNTING_SECONDS)
    notes = walk.omissions.notes()
    if shown and total > 1:
        notes.insert(0, f"{'At least ' * limit.cancelled_caught}{total:,} files match.")
    records = await run_detached(_records, shown)
    return answer(records, offset, total, notes, _ADVICE, walk.reached if limit.cancelled_caught else None)


def _records(paths: Sequence[str]) -> list[Record]:
    records = []
    for path in paths:
        try:
            status = os.lstat(path)
            records.append(Record(f"{status.st_size:,} bytes", {"path": path}, date=date_of(status.st_mtime)))
        except OSError as error:
            records.append(Record(f"({error.strerror})", {"path": path}))
    return records

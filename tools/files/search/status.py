"""`search_files action=status`."""

import datetime

import anyio.to_thread

from indexing.index.database import STORAGE_ERRORS
from indexing.index.progress import Contents, read_contents
from tools.contract import Call
from tools.files.index_service import IndexState, index_scope, read_state
from tools.files.search.tool import SearchFilesParams
from tools.files.vector_service import describe_embeddings
from tools.replies.paging import list_part
from tools.results import Record, Result
from tools.services import Services

PROBLEMS_AT_ONCE = 10


async def index_status(params: SearchFilesParams, call: Call) -> Result:
    records = await anyio.to_thread.run_sync(_records, call.services, abandon_on_cancel=True)
    return list_part(records, params.offset or 0, 1 + (params.max_results or PROBLEMS_AT_ONCE))


def _records(services: Services) -> list[Record]:
    """The summary, then each file or folder that could not be read."""
    state = read_state(services)
    try:
        contents = read_contents(index_scope(services))
    except STORAGE_ERRORS:
        contents = Contents()
    facts = [*_summary(state, contents), *describe_embeddings(services, state).items()]
    lines = [f"{key}: {value}" for key, value in facts if value is not None]
    lines += [f"root: {root}" for root in services.settings.roots if root not in state.missing_roots]
    lines += [f"missing root: {root} (what was indexed is kept)" for root in state.missing_roots]
    return [Record("\n".join(lines)), *(Record(why, {"path": str(path)}) for path, why in contents.problems)]


def _summary(state: IndexState, contents: Contents) -> list[tuple[str, object]]:
    progress, is_running = state.progress, state.is_kept
    unwatched = progress.watcher_problem if is_running else "no indexer is running"
    scanned = progress.current_at and datetime.datetime.fromtimestamp(progress.current_at)
    return [
        ("state", "ready" if state.ready else "scanning" if is_running else "stopped"),
        ("progress", state.how_far if is_running and not state.ready else None),
        ("problem", state.trouble),
        ("files", contents.files),
        ("watcher", "reconcile-only" if unwatched else "live"),
        ("unwatched because", unwatched),
        ("last full scan", scanned.isoformat(" ", "seconds") if scanned else None),
        ("skipped", ", ".join(f"{count} {why}" for why, count in sorted(contents.skipped.items())) or None),
        ("unreadable", len(contents.problems)),
    ]

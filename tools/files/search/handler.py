"""The handler of `search_files`: picks the action."""

from tools.contract import Call
from tools.files.index_service import update_index
from tools.files.search.content import search_content
from tools.files.search.glob import glob_files
from tools.files.search.grep import grep_files
from tools.files.search.status import index_status
from tools.files.search.tool import SearchFilesParams
from tools.results import Result
from tools.services import Services

_ACTIONS = {"content": search_content, "glob": glob_files, "grep": grep_files, "status": index_status}


async def search_files(params: SearchFilesParams, call: Call) -> Result:
    return await _ACTIONS[params.action](params, call)


def prepare(params: SearchFilesParams, services: Services) -> None:
    if params.action == "content":
        update_index(services)

from tests.support.documents import write_docx
from tools.services import sized_cache


async def test_a_changed_document_is_extracted_again(connect, root):
    async with connect("--tools", "read") as assistant:
        for words in ("first", "later"):
            write_docx(root / "a.docx", [words])
            assert (await assistant.call("read", path="a.docx")).body == words


def test_the_cache_drops_what_was_used_longest_ago_but_never_the_newest():
    cache = sized_cache(10, lambda value: 99 if value == 4 else 4)
    cache["a"] = 1
    cache["b"] = 2
    cache.get("a")
    cache["c"] = 3
    assert [cache.get(key) for key in "abc"] == [1, None, 3]
    cache["d"] = 4
    assert [cache.get(key) for key in "acd"] == [None, None, 4]

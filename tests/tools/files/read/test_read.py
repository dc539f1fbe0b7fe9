import os
import re

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.documents import write_pdf

FILLER = "The committee met and talked at length about routine matters of no consequence. "


def handbook(chapters=12, sections=4):
    return "".join(
        f"# Chapter {c}\n\n" + "".join(f"## Rule {c}.{s}\n\n{FILLER * 12}\n\n" for s in range(sections))
        for c in range(chapters)
    )


def outline_of(reply):
    return re.findall(r"(?:\) |\| )-* ?(.+?) @(\d+)", reply.records[0].headers["outline"])


async def test_parts_join_exactly(small_replies, root):
    async def check(pieces, encoding):
        text = "".join(pieces)
        (root / "a.md").write_bytes(text.encode(encoding))
        text = text if "\n" in text else text.replace("\r", "\n")
        replies = await small_replies.follow("read", path="a.md")
        assert "".join(reply.body for reply in replies).replace("&lt;", "<") == text
        for reply in replies:
            place = reply.records[0].attributes
            assert int(place["line"]) == text.count("\n", 0, int(place["offset"])) + 1
            assert len(reply.text.encode()) <= 1000

    @settings(max_examples=40)
    @given(
        pieces=st.lists(
            st.sampled_from(["a" * 400, "é" * 300, "😀", "\r\n", "\n", "\r", " ", "</result>", "<", "# T\n"]),
            max_size=40,
        ),
        encoding=st.sampled_from(["utf_8", "utf_8_sig", "utf_16"]),
    )
    def examples(pieces, encoding):
        anyio.from_thread.run(check, pieces, encoding)

    await anyio.to_thread.run_sync(examples)


@pytest.fixture
async def small_replies(connect):
    async with connect("--reply-bytes", 1000) as assistant:
        yield assistant


async def test_a_late_accent_survives_paging(connect, root):
    (root / "a.txt").write_bytes(("a" * 70_000 + "é").encode())
    async with connect() as assistant:
        replies = await assistant.follow("read", path="a.txt")
    assert "".join(reply.body for reply in replies) == "a" * 70_000 + "é"


async def test_a_line_opens_and_paging_goes_on_from_it(connect, root):
    lines = [f"line {n}\r\n" for n in range(1, 5001)]
    (root / "a.log").write_bytes("".join(lines).encode())
    async with connect() as assistant:
        first = await assistant.call("read", path="a.log")
        replies = await assistant.follow("read", path="a.log", line=3000)
        past = await assistant.call("read", path="a.log", line=5001)
        paged = await assistant.call("read", path="a.log", page=2)
    assert first.records[0].headers["lines"] == "5000"
    assert replies[0].records[0].attributes["line"] == "3000"
    assert "".join(reply.body for reply in replies) == "".join(lines[2999:])
    assert past.error == "bad_line" and "5000 lines" in past.text
    assert paged.error == "bad_page"


async def test_a_pdf_opens_by_page_outline_and_query(connect, root):
    pages = ["\n".join([FILLER] * 20) for _ in range(30)]
    pages[21] += "\nSamples go into cryogenic storage."
    write_pdf(root / "a.pdf", pages)
    async with connect() as assistant:
        first = await assistant.call("read", path="a.pdf")
        page = await assistant.call("read", path="a.pdf", page=30)
        found = await assistant.call("read", path="a.pdf", query="cryogenic storage")
        past = await assistant.call("read", path="a.pdf", page=31)
    assert outline_of(first)[-1] == ("page 30", page.records[0].attributes["offset"])
    assert found.records[0].attributes["page"] == "22" and "cryogenic" in found.body
    assert past.error == "bad_page"


@pytest.mark.parametrize(("chapters", "deepest"), [(5, "Rule 4.3"), (20, "Chapter 19"), (400, "Chapter 399")])
async def test_the_outline_covers_the_whole_document(connect, root, chapters, deepest):
    text = handbook(chapters)
    (root / "a.md").write_bytes(text.encode())
    async with connect() as assistant:
        first = await assistant.call("read", path="a.md")
        second = await assistant.call("read", path="a.md", offset=first.next_offset)
    entries = outline_of(first)
    assert (entries[0][0], entries[-1][0]) == ("Chapter 0", deepest)
    assert all(text[int(offset) :].lstrip("# ").startswith(f"{title}\n") for title, offset in entries)
    assert len(first.records[0].headers["outline"]) <= 8000 // 6
    assert "outline" not in second.records[0].headers


async def test_only_real_markdown_headings_enter_the_outline(connect, root):
    text = (
        "---\ntitle: x\n---\nTop\n===\n```sh\n# comment\n~~~\n```\n## C# ##\n#tag\n\nUnder\n---\n"
        + FILLER * 300
    )
    (root / "a.md").write_bytes(text.replace("\n", "\r\n").encode())
    async with connect() as assistant:
        reply = await assistant.call("read", path="a.md")
    assert [title for title, _ in outline_of(reply)] == ["Top", "C#", "Under"]


async def test_a_query_gives_a_few_passages_that_say_where_they_are(connect, root):
    text = handbook().replace("## Rule 9.2\n\n", "## Rule 9.2\n\nRefunds are paid within 14 days. ")
    (root / "a.md").write_bytes(text.encode())
    async with connect() as assistant:
        reply = await assistant.call("read", path="a.md", query="When does the committee pay a refund?")
        more = await assistant.call("read", path="a.md", query="committee refund", offset=reply.next_offset)
        nothing = await assistant.call("read", path="a.md", query="zebra")
        wordless = await assistant.call("read", path="a.md", query='"')
    best = reply.records[0]
    offset = int(best.attributes["offset"])
    assert "14 days" in best.body and best.headers["heading"] == "Rule 9.2"
    assert text[offset:].startswith(best.body)
    assert int(best.attributes["line"]) == text.count("\n", 0, offset) + 1
    assert len(reply.text.replace(str(root), "")) < 2000
    assert more.records[0].attributes["index"] == str(len(reply.records) + 1)
    assert nothing.text.startswith("<no_results/>") and wordless.error == "bad_query"


async def test_a_saved_page_shows_its_source_by_line(connect, root):
    source = f'<html><meta name="generator" content="x">\n<body><p>{FILLER * 200}</p></body></html>'
    (root / "a.html").write_bytes(source.encode())
    async with connect() as assistant:
        page = await assistant.call("read", path="a.html")
        replies = await assistant.follow("read", path="a.html", line=1)
    assert "<p>" not in page.body and "line=1 shows the source" in page.notes[0]
    assert "".join(reply.body for reply in replies) == source


async def test_a_folder_lists_folders_first_and_pages(connect, root):
    (root / "zoo").mkdir()
    (root / "id_rsa").touch()
    for n in range(500):
        (root / f"note {n:03}.txt").write_text("abc")
    async with connect() as assistant:
        replies = await assistant.follow("read", path=str(root))
        empty = await assistant.call("read", path="zoo")
    rows = [row.split("\t")[:2] for row in "".join(reply.body for reply in replies).split("\n")]
    assert rows == [["zoo/"], *([f"note {n:03}.txt", "3 B"] for n in range(500))]
    assert len(replies) > 1 and "out of reach" in replies[0].notes[0]
    assert empty.notes == ["The folder is empty."]


async def test_what_has_no_text_is_named(connect, root):
    (root / "empty.txt").touch()
    (root / "a.bin").write_bytes(bytes(range(256)) * 20)
    async with connect() as assistant:
        empty = await assistant.call("read", path="empty.txt")
        errors = [(await assistant.call("read", path=name)).error for name in ("a.bin", "absent.txt")]
    assert empty.body == "" and empty.notes == ["The file is empty."]
    assert errors == ["unknown_format", "not_found"]


@pytest.mark.skipif(os.name == "nt", reason="needs pipes, devices and links")
async def test_pipes_devices_and_bad_links_are_refused(connect, root, tmp_path):
    os.mkfifo(root / "pipe")
    (tmp_path / "secret.txt").write_text("secret")
    (root / "out").symlink_to(tmp_path / "secret.txt")
    (root / "loop").symlink_to("loop")
    (root / "device").symlink_to(os.devnull)
    async with connect() as assistant:
        errors = [
            (await assistant.call("read", path=name)).error for name in ("pipe", "out", "loop", "device")
        ]
        listing = await assistant.call("read", path=".")
    assert errors == ["not_a_file", "path_denied", "bad_path", "path_denied"]
    assert listing.body == "pipe\t(not an ordinary file)"


async def test_a_missing_file_is_named_with_its_nearest_neighbour(connect, root):
    (root / "Reports").mkdir()
    (root / "contract.docx").touch()
    async with connect("--tools", "read,edit_file") as assistant:
        for name, near in (("contrakt.docx", "contract.docx"), ("contract", "contract.docx")):
            reply = await assistant.call("read", path=name)
            assert f"no {root / name}. Did you mean {root / near}?" in reply.text
        edited = await assistant.call("edit_file", path="Report/a.txt", old_text="a", new_text="b")
        unlike = await assistant.call("read", path="zebra.txt")
    assert f"Did you mean {root / 'Reports'}?" in edited.text
    assert unlike.error == "not_found" and "Did you mean" not in unlike.text


async def test_reading_a_changed_binary_file_allows_overwriting_it(connect, root):
    write = {"path": "a.bin", "content": "AAAB", "encoding": "base64", "mode": "overwrite"}
    async with connect("--tools", "read,file_write") as assistant:
        await assistant.call("file_write", **write)
        (root / "a.bin").write_bytes(bytes(range(256)))
        assert (await assistant.call("file_write", **write)).error == "changed"
        assert (await assistant.call("read", path="a.bin")).error == "unknown_format"
        await assistant.call("file_write", **write)
    assert (root / "a.bin").read_bytes() == b"\0\0\1"

import codecs
import json

import pytest

from tests.support.documents import write_pdf
from tests.support.index import found, until_ready

KEPT_AS_THEY_WERE = [
    (b"a\r\nb\r\nc\n", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc\n"),
    (b"a\r\nb\nc\r\nd", "a\nb\nc", "a\nb\nnew\nc", b"a\r\nb\nnew\r\nc\r\nd"),
    (b"a\rb\r", "a", "a\nx", b"a\rx\rb\r"),
    (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
    (b"a\r\nb\r\n", "a\r\nb\r\n", "a\nb\n", b"a\nb\n"),
    (b"one two", " two", "", b"one"),
    (b"x = null", "null", r"\1 $& \g<0>", rb"x = \1 $& \g<0>"),
    (b"<result a>", "&lt;result a>", "&lt;result b>", b"<result b>"),
    (b"<result a>", "<result a>", "<result b>", b"<result b>"),
    (b"&lt;result a>", "&lt;result a>", "&lt;result b>", b"&lt;result b>"),
    ("cafe\u0301 noir".encode(), "café noir", "café crème", "cafe\u0301 cre\u0300me".encode()),
]
LOOSE = [
    ("if x:\n\tsay(it’s)\n", "if x:\n    say(it's)", "if x:\n    say(it's, 2)", "if x:\n\tsay(it’s, 2)\n"),
    ("if x:\n\ty()\nz\n", "    y()\n", "    if q:\n        y()\n", "if x:\n\tif q:\n\t\ty()\nz\n"),
    (
        "a:\n    b:\n        c\n",
        "  b:\n    c",
        "  b:\n    c\n    d\n  e",
        "a:\n    b:\n        c\n        d\n    e\n",
    ),
    ("a  \r\nb\r\n", "a\nb", "a\nc", "a  \r\nc\r\n"),
    ("He said “no” – twice.", 'said "no" - twice', 'said "yes" - it\'s twice', "He said “yes” – it's twice."),
    ("100\u00a0km away", "100 km", "200 km", "200\u00a0km away"),
    ("first\nlast", "last\n", "final\n", "first\nfinal"),
    ("def f():\n\tif x:\n\t\ty\n", "if x:\n    y", "if x:\n    y\nz", "def f():\n\tif x:\n\t\ty\n\tz\n"),
]


async def edit(assistant, path, old, new, **more):
    return await assistant.call("edit_file", path=str(path), old_text=old, new_text=new, **more)


async def test_only_the_match_changes(connect, root):
    async with connect() as assistant:
        for before, old, new, after in KEPT_AS_THEY_WERE:
            (root / "a.txt").write_bytes(before)
            reply = await edit(assistant, "a.txt", old, new)
            assert (root / "a.txt").read_bytes() == after, reply.text


async def test_a_loose_match_keeps_the_files_style_and_says_so(connect, root):
    async with connect() as assistant:
        for before, old, new, after in LOOSE:
            (root / "a.txt").write_bytes(before.encode())
            reply = await edit(assistant, "a.txt", old, new)
            assert (root / "a.txt").read_bytes().decode() == after, reply.text
            assert "style was kept" in reply.text


async def test_encodings_and_marks_survive(connect, root):
    text = "Le café est fermé à côté de l'église.\r\nPrix élevé: 5\r\n"
    async with connect() as assistant:
        for mark, encoding in [
            (codecs.BOM_UTF8, "utf-8"),
            (codecs.BOM_UTF16_LE, "utf-16-le"),
            (codecs.BOM_UTF16_BE, "utf-16-be"),
            (codecs.BOM_UTF32_LE, "utf-32-le"),
            (b"", "cp1252"),
        ]:
            (root / "a.txt").write_bytes(mark + text.encode(encoding))
            await edit(assistant, "a.txt", "fermé", "réouvert")
            assert (root / "a.txt").read_bytes() == mark + text.replace("fermé", "réouvert").encode(encoding)
        before = (root / "a.txt").read_bytes()
        assert (await edit(assistant, "a.txt", "Prix", "价格")).error == "bad_encoding"
        assert (root / "a.txt").read_bytes() == before


async def test_the_reply_shows_the_change_and_synonyms_work(connect, root):
    (root / "a.txt").write_text("one\nthe fee is 5 euros\nthree\n")
    async with connect() as assistant:
        reply = await assistant.call("edit_file", file_path="a.txt", old_string="5", new_string="6")
    assert reply.body == "- the fee is 5 euros\n+ the fee is 6 euros"
    assert reply.records[0].attributes["line"] == "2"


async def test_two_matches_are_refused_until_one_is_picked(connect, root):
    (root / "a.txt").write_bytes(before := b"a\nb\nx\na\r\nb\n")
    async with connect() as assistant:
        reply = await edit(assistant, "a.txt", "a\nb", "c")
        assert reply.error == "ambiguous" and "line 1, line 4" in reply.text
        assert (await edit(assistant, "a.txt", "a\nb", "c", occurrence=3)).error == "bad_occurrence"
        assert (root / "a.txt").read_bytes() == before
        await edit(assistant, "a.txt", "a\nb", "c", occurrence="2")
    assert (root / "a.txt").read_bytes() == b"a\nb\nx\nc\n"


async def test_a_miss_shows_the_nearest_text(connect, root):
    (root / "a.txt").write_text("filler\n" * 900 + "Payment is due in thirty days.\nmax = 1\n")
    async with connect() as assistant:
        reply = await edit(assistant, "a.txt", "Payment is due in sixty days.", "x")
        assert (await edit(assistant, "a.txt", "  x = 1", "  x = 2")).error == "no_match"
    assert reply.error == "no_match" and "line 901" in reply.text
    assert "it has 'thirty' where old_text has 'sixty'" in reply.text
    assert reply.records[0].body == "Payment is due in thirty days."


async def test_what_cannot_be_edited_is_refused_untouched(connect, root):
    write_pdf(root / "a.pdf", ["ReportLab"], pageCompression=0)
    (root / "a.bin").write_bytes(bytes(range(256)) + b"ReportLab")
    (root / "a.txt").write_text("ReportLab")
    before = {path: path.read_bytes() for path in root.iterdir()}
    async with connect() as assistant:
        for name, old, new, code in [
            ("a.pdf", "ReportLab", "x", "not_editable"),
            ("a.bin", "ReportLab", "x", "not_editable"),
            ("a.txt", "", "x", "bad_parameter"),
            ("a.txt", "Lab", "Lab", "no_change"),
            ("a.txt", "Lab", "\0", "bad_encoding"),
            ("missing.txt", "a", "b", "not_found"),
            (root, "a", "b", "not_a_file"),
            ("../settings.toml", "a", "b", "path_denied"),
        ]:
            assert (await edit(assistant, name, old, new)).error == code
    assert {path: path.read_bytes() for path in root.iterdir()} == before


@pytest.mark.parametrize("indent", [1, None])
async def test_a_notebook_cell_is_edited_as_it_is_shown(connect, root, indent):
    def notebook(*source):
        cell = {"cell_type": "code", "outputs": [{"text": ['say("hi")\n']}], "source": source}
        return json.dumps({"cells": [cell], "nbformat": 4}, indent=indent, separators=(",", ": "))

    (root / "a.ipynb").write_text(notebook("x = 1\n", 'say("hi")'))
    async with connect() as assistant:
        await edit(assistant, "a.ipynb", '1\nsay("hi")', '2\nsay("a\\b")\ndone()')
        assert (await edit(assistant, "a.ipynb", '"nbformat"', "nbformat")).error == "would_damage"
    assert (root / "a.ipynb").read_text() == notebook("x = 2\n", 'say("a\\b")\n', "done()")


async def test_a_change_is_searchable_at_once(connect, root):
    async with connect() as assistant:
        await until_ready(assistant)
        await assistant.call("file_write", path="new/a.md", content="a walrus")
        assert await found(assistant, "walrus") == {root / "new/a.md"}
        await edit(assistant, "new/a.md", "walrus", "zeppelin")
        assert await found(assistant, "zeppelin") == {root / "new/a.md"}
        assert await found(assistant, "walrus") == set()


async def test_read_only_removes_both_tools(connect, root):
    async with connect("--read-only") as assistant:
        names = {tool.name for tool in (await assistant.client.list_tools()).tools}
        assert (await assistant.call("file_write", path="a.txt", content="x")).error == "unknown_tool"
    assert "read" in names and not names & {"edit_file", "file_write"}
    assert not list(root.iterdir())

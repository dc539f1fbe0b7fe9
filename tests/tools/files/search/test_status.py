from indexing.extraction.source import MAX_DOCUMENT_BYTES
from tests.support.documents import write_pdf
from tests.support.index import found, until_ready


async def test_status_names_what_could_not_be_read_and_names_still_find_it(connect, root):
    write_pdf(root / "payslip.pdf", ["secret"], encrypt="password")
    (root / "broken.docx").write_bytes(b"PK\x03\x04 cut short")
    (root / "holiday.bin").write_bytes(bytes(range(256)) * 100)
    with (root / "huge.log").open("wb") as stream:
        stream.write(b"a line of the log\n" * 1000)
        stream.truncate(MAX_DOCUMENT_BYTES + 1)
    async with connect() as assistant:
        lines = await until_ready(assistant)
        assert (lines["files"], lines["unreadable"]) == ("4", "3")
        replies = await assistant.follow("search_files", action="status", max_results=1)
        problems = {r.headers.get("path"): r.body for reply in replies for r in reply.records}
        assert "password" in problems[str(root / "payslip.pdf")]
        assert "damaged" in problems[str(root / "broken.docx")]
        assert "limit" in problems[str(root / "huge.log")]
        for file in root.iterdir():
            assert await found(assistant, file.stem) == {file}

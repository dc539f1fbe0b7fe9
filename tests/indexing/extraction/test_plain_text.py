import marshal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.extraction.decoding import byte_order_mark, decode
from indexing.extraction.extract import extract
from indexing.extraction.source import Source

UNICODE = ["utf_8", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Le café coûte 3 € à côté de l’hôtel, près de la forêt.\n"),
        ("cp1252", "name,city\nJosé,São Paulo\nRenée,Zürich\n"),
        ("cp1252", "The café opens at nine.\n"),
        ("cp1252", "Größe und Maße für die Tür: 90 × 200 cm.\n"),
        ("cp1252", "It costs £5 – “cheap”.\n"),
        ("cp1252", "Résumé of the meeting\nThe café on the corner serves crème brûlée.\n"),
        ("cp1252", "It’s 20°C in Köln.\n"),
        ("cp1252", "Perché è così? Più o meno.\n"),
        ("cp1252", "Não há ação\n"),
        ("cp1252", "item,price\nTea,£5\n"),
        ("cp1252", "“Hi” — it’s…\n"),
        ("cp1252", "\x1b[31mcafé\x1b[0m\n"),
        ("cp1250", "Dziękuję za wiadomość.\n"),
        ("koi8_r", "Привет мир\n"),
        ("euc_jp", "こんにちは世界\n"),
        ("cp1250", "Příliš žluťoučký kůň úpěl ďábelské ódy a potom šel domů.\n"),
        ("cp1251", "Договор вступает в силу с момента его подписания сторонами.\n"),
        ("cp932", "明日の会議で予算について話し合います。よろしくお願いします。\n"),
        ("gb18030", "我们明天开会讨论今年的预算，请大家准时参加会议。\n"),
        ("utf_16_le", "No byte order mark, but plain to see.\n"),
        ("utf_16_be", "Договор вступает в силу.\n"),
        ("utf_16_le", "明日の会議で予算について話し合います。\r\n"),
        ("utf_16_le", "\u3000\u3000一年一度的预算会议明天上午举行，请各部门的负责人准时参加。" * 9 + "\n"),
        ("utf_16_le", "A log in which one field\0 was padded, and which goes on as usual.\n"),
        ("iso8859_15", '<?xml version="1.0" encoding="ISO-8859-15"?><a>5 €, œuvre, cœur</a>'),
        ("cp1252", "It ends in café"),
        ("cp1252", '<meta charset="utf-8"><p>Saved by another editor: crème brûlée</p>'),
    ],
)
def test_common_encodings(encoding, text):
    decoded, found = decode(text.encode(encoding))
    assert decoded == text and decoded.encode(found) == text.encode(encoding)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.sampled_from(UNICODE))
def test_marked_text_can_be_written_back_exactly(text, encoding):
    data = f"\ufeff{text}".encode(encoding)
    assert decode(data) == (text, encoding)
    assert byte_order_mark(data) + text.encode(encoding) == data


async def test_an_accent_far_into_a_file_survives_paging(connect, root):
    (root / "a.txt").write_bytes(("a" * 70_000 + "é").encode())
    async with connect("--tools", "read") as assistant:
        replies = await assistant.follow("read", path="a.txt")
    assert "".join(reply.body for reply in replies) == "a" * 70_000 + "é"


def test_a_stray_nul_does_not_make_text_binary():
    text = "A fixed-width export pads this field\0 and then goes on as usual.\n"
    assert decode(text.encode()) == (text, "utf_8")
    assert decode(bytes(range(256))) is None


async def test_a_guessed_encoding_is_named(read, root):
    (root / "a.txt").write_bytes("Zażółć gęślą jaźń".encode("cp1250"))
    assert "guessed as cp1250" in (await read(root / "a.txt")).text


async def test_stray_bytes_in_utf_8_cost_only_themselves(connect, root):
    data = "naïve café 日本語\n".encode() + b"cut \xe6\x97\nold\n"
    (root / "a.log").write_bytes(data)
    async with connect("--tools", "read,edit_file") as assistant:
        reply = await assistant.call("read", path="a.log")
        await assistant.call("edit_file", path="a.log", old_text="old", new_text="né")
    assert reply.body == "naïve café 日本語\ncut \ufffd\ufffd\nold\n" and "not utf_8" in reply.text
    assert (root / "a.log").read_bytes() == data.replace(b"old", "né".encode())


async def test_lines_that_end_in_cr_alone_are_lines(connect, root):
    (root / "a.csv").write_bytes(b"a,b\r1,2\r3,4\r")
    async with connect("--tools", "read,edit_file") as assistant:
        reply = await assistant.call("read", path="a.csv", line=2)
        edited = await assistant.call("edit_file", path="a.csv", old_text=reply.body, new_text="5,6\n")
    assert reply.body == "1,2\n3,4\n" and "CR alone" in reply.text
    assert edited.records[0].attributes["line"] == "2" and (root / "a.csv").read_bytes() == b"a,b\r5,6\r"


def test_a_page_served_as_plain_text_stays_source():
    page = "<html><body><p>Hi</p></body></html>"
    source = Source(page.encode(), "a.html", url="https://example.com/a.html", media_type="text/plain")
    assert extract(source).text == page


def test_a_program_that_is_mostly_names_is_not_taken_for_utf_16():
    names = marshal.dumps(tuple(f"a_long_constant_name_{number}" for number in range(500)))
    assert decode(bytes(8) + names) is None


async def test_a_byte_that_the_code_page_lacks_costs_only_itself(connect, root):
    data = "“Le café est fermé à côté de l’église”\n".encode("cp1252") + b"\x81 old\n"
    (root / "a.txt").write_bytes(data)
    async with connect("--tools", "read,edit_file") as assistant:
        reply = await assistant.call("read", path="a.txt")
        await assistant.call("edit_file", path="a.txt", old_text="old", new_text="new")
    assert reply.body == "“Le café est fermé à côté de l’église”\n\ufffd old\n" and len(reply.notes) == 2
    assert (root / "a.txt").read_bytes() == data.replace(b"old", b"new")


@pytest.mark.parametrize("shift", range(2))
@pytest.mark.parametrize("encoding", ["cp932", "euc_jp"])
def test_a_long_file_is_judged_by_whole_characters(encoding, shift):
    text = "議事録" + " " * shift + "明日の会議で予算について話し合います。\r\n" * 5000
    assert decode(text.encode(encoding)) == (text, encoding)

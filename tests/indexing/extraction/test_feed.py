from indexing.extraction.extract import extract
from indexing.extraction.source import Source


def fetched(markup, encoding="utf-8"):
    return extract(Source(markup.encode(encoding), "feed", "https://harbour.test/feed", "text/html"))


def test_rss_entries_have_a_heading_an_address_a_date_and_text():
    feed = fetched(
        '\n<?xml version="1.0" encoding="ISO-8859-1"?><rss><channel><title>Café news</title><item>'
        "<title>Fares &amp; times</title><link>/fares</link><pubDate>Mon, 04 Mar 2024 09:00 GMT</pubDate>"
        '<description><![CDATA[<p>See <a href="/map">the map</a>.</p>]]></description></item>'
        "</channel></rss>",
        "latin-1",
    )
    assert (feed.title, feed.notes) == ("Café news", ())
    assert feed.text == (
        "# Café news\n\n## Fares & times\n\nhttps://harbour.test/fares\nMon, 04 Mar 2024 09:00 GMT\n\n"
        "See [the map](https://harbour.test/map)."
    )


def test_atom_text_is_markup_only_where_it_says_so():
    feed = fetched(
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title>'
        '<entry><title>One</title><link href="/1"/><summary>Use &lt;b&gt; here</summary></entry>'
        '<entry><title>Two</title><content type="html">Use &lt;b&gt;this&lt;/b&gt;</content></entry></feed>'
    )
    assert feed.text == "# Log\n\n## One\n\nhttps://harbour.test/1\n\nUse <b> here\n\n## Two\n\nUse this"


def test_a_broken_feed_is_read_with_a_note_and_opens_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("combination")
    feed = fetched(
        f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]><rss><channel><item><title>Tides &x;</title>'
    )
    assert "## Tides" in feed.text and "combination" not in feed.text and "errors" in feed.notes[0]


def test_an_emoji_written_as_two_halves_is_joined():
    feed = fetched(
        "<rss><channel><title>&#55357;&#56832; &#xD83D;&#xde00; &#xD55C; &#xD83D;</title></channel></rss>"
    )
    assert feed.title == "😀 😀 한 \ufffd"

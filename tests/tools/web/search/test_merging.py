import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.web.search.merging import merge
from tools.web.search.provider_types import Question, WebHit
from tools.web.search.same_page import site_of

PIECES = ["http://", "https://", "www.", "a.example", "é", "/", "?", "#", ":", "[", "@", "%", ".", " ", "8"]
addresses = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
hits = st.builds(WebHit, st.just("Title"), addresses.map("https://".__add__), st.text(max_size=3))


@given(st.lists(hits, max_size=8))
def test_a_second_source_with_the_same_hits_changes_nothing(found):
    assert merge([found, found], Question("q")) == merge([found], Question("q"))


@given(addresses | st.text())
def test_a_site_is_refused_or_is_one_word_of_the_query(typed):
    site = site_of(typed)
    assert site is None or site.split() == [site]


def merged(*urls):
    return [hit.url for hit in merge([[WebHit("Title", url, "Summary") for url in urls]], Question("q"))]


@pytest.mark.parametrize(
    ("copy", "original"),
    [
        ("http://a.example/p", "https://a.example/p"),
        ("https://a.example/p?fbclid=1&gclid=2&utm_medium=x", "https://www.a.example/p/"),
        ("https://en.m.wikipedia.org/wiki/Owl", "https://en.wikipedia.org/wiki/Owl"),
        ("https://mobile.a.example/p", "https://a.example/p"),
        ("https://amp.a.example/big-story/amp/", "https://a.example/big-story"),
        ("https://a.example/p?amp=1", "https://a.example/p"),
        ("https://www.google.com/amp/s/www.a.example/story-1.amp", "https://a.example/story-1"),
        ("https://a-example.cdn.ampproject.org/c/s/a.example/p", "https://a.example/p"),
        ("https://arxiv.org/pdf/1706.03762v7.pdf", "https://arxiv.org/abs/1706.03762"),
        ("http://dx.doi.org/10.48550/arXiv.1706.03762", "https://arxiv.org/abs/1706.03762v2"),
        ("https://press.example/doi/pdf/10.1000/ABC", "https://doi.org/10.1000/abc"),
        ("http://stackoverflow.com/q/42", "https://stackoverflow.com/questions/42/owls"),
    ],
)
def test_a_copy_gives_way_to_its_original(copy, original):
    assert merged(copy, original) == [original]


@pytest.mark.parametrize(
    "different",
    [
        ("https://a.example/p?id=1", "https://a.example/p?id=2"),
        ("https://a.example/Owl", "https://a.example/owl"),
        ("https://m.example/", "https://amp.example/"),
        ("https://a.example/guitars/amp", "https://a.example/guitars"),
        ("https://en.wikipedia.org/wiki/Owl", "https://de.wikipedia.org/wiki/Owl"),
        ("https://github.com/a/b", "https://github.com/a/b/issues/1"),
    ],
)
def test_different_pages_stay_apart(different):
    assert merged(*different) == list(different)

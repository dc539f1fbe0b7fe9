import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.ranking.bm25 import word_scores
from indexing.text.folding import fold_for
from indexing.text.passages import split_passages
from indexing.text.snippets import best_passage
from indexing.text.stems import TOKENIZER
from indexing.text.words import query_terms, searchable_name

SYNTAX = ['"', "'", "*", "^", ":", "(", ")", "{", "/", "+", "-", ",", " ", "\0", "\ud800", "\n", ". "]
WORDS = [
    "AND",
    "OR",
    "NOT",
    "NEAR",
    "name",
    "C++",
    "getUser",
    "预算",
    "งบ",
    "ß",
    "é",
    "\u0301",
    "ﬁ",
    "½",
    "\xad",
]
typed = st.lists(st.sampled_from(SYNTAX + WORDS) | st.text(max_size=3), max_size=12).map("".join)


@given(typed)
def test_no_query_is_a_syntax_error_and_each_finds_its_own_words(query):
    for term in query_terms(query):
        assert word_scores([term.text], [term]).bm25


@given(typed)
def test_no_query_is_a_syntax_error_for_names(query):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE names USING fts5(name, tokenize='{TOKENIZER}')")
        for term in query_terms(query):
            name = db.execute("INSERT INTO names VALUES (?)", [searchable_name(term.text)]).lastrowid
            assert (name,) in db.execute("SELECT rowid FROM names(?)", [term.name_expression]).fetchall()


@given(typed, typed, st.integers(8, 40))
def test_the_best_passage_is_short_and_lies_at_its_offset(text, query, size):
    passage = best_passage(text, dict.fromkeys(query_terms(query), 1.0), size)
    assert len(passage.text) <= size and text[passage.offset :].startswith(passage.text)


@given(typed, st.integers(2, 20))
def test_passages_join_to_the_text(text, size):
    passages = [passage.text for passage in split_passages(text, size)]
    assert "".join(passages) == text and all(len(passage) <= size for passage in passages)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("Find me the file that mentions cryogenic storage.", ["cryogenic", "storage"]),
        ("which document talks about parking?", ["parking"]),
        ("I'm looking for the lease", ["lease"]),
        ("file system document retention", ["file", "system", "document", "retention"]),
        ('the "file that mentions" bug', ["file that mentions", "bug"]),
        ("the IT budget", ["IT", "budget"]),
        ("to be", ["to", "be"]),
        ("Ann's 1,200 apples,pears", ["Ann", "1,200", "apples", "pears"]),
    ],
)
def test_only_the_telling_words_of_a_question_are_searched(query, words):
    assert [term.text for term in query_terms(query)] == words


@given(st.text("aßé\u0301ﬃ预Ж— \n"), st.text("aßé\u0301ﬃ预Ж— \n"), st.sets(st.sampled_from("sefi预ж")))
def test_a_word_in_partly_folded_text_leads_back_to_its_place(before, after, letters):
    folded, place = fold_for(letters, f"{before}Word{after}")
    assert place(folded.index("Word")) == len(before)

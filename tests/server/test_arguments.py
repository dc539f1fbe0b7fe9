import json

import pytest

from server.registry import TOOLS
from tests.support.probe import probe


async def received(tool, /, **arguments):
    async with probe() as assistant:
        return json.loads((await assistant.call(tool, **arguments)).body)


async def reply_to(tool, /, **arguments):
    async with probe() as assistant:
        return await assistant.call(tool, **arguments)


@pytest.mark.parametrize(
    ("tool", "sent", "expected"),
    [
        ("web_browse", {"goal": "prices"}, {"query": "prices"}),
        ("web_browse", {"instructions": "prices"}, {"query": "prices"}),
        ("web_search", {"instructions": "owls"}, {"query": "owls"}),
        ("web_search", {"Q": "owls", "Max-Results": 3}, {"query": "owls", "max_results": 3}),
        ("web_search", {"q": "owls", "limit": "3"}, {"query": "owls", "max_results": 3}),
        ("fetch", {"uri": "https://a.example/"}, {"url": "https://a.example/"}),
        ("read", {"filePath": "a.txt"}, {"path": "a.txt"}),
        ("read", {"path": None, "file_path": "a.txt"}, {"path": "a.txt"}),
        ("read", {"path": "", "file_path": "a.txt"}, {"path": "a.txt"}),
        ("web_search", {"query": "null"}, {"query": "null"}),
        ("web_search", {"query": 1984}, {"query": "1984"}),
        ("web_search", {"query": '{"k":  1}'}, {"query": '{"k":  1}'}),
        ("search_files", {"query": "a", "action": " GREP"}, {"query": "a", "action": "grep"}),
        ("fetch", {"url": "a.example", "full_page": "true"}, {"url": "https://a.example", "full_page": True}),
        ("fetch", {"url": "localhost:8080/a"}, {"url": "http://localhost:8080/a"}),
        ("fetch", {"url": "file:///a"}, {"url": "file:///a"}),
    ],
)
async def test_names_are_healed_and_values_forgiven(tool, sent, expected):
    assert await received(tool, **sent) == expected


@pytest.mark.parametrize("nothing", [None, "", "null"])
async def test_an_empty_optional_value_means_the_default(nothing):
    assert await received("read", path="a.txt", offset=nothing) == {"path": "a.txt"}


@pytest.mark.parametrize(
    ("period", "when"),
    [("past week", "week"), ("7 days", "week"), ("24h", "day"), ("Last_Month", "month"), ("any time", None)],
)
async def test_a_period_is_read_as_people_write_it(period, when):
    assert (await received("web_search", query="owls", when=period)).get("when") == when


@pytest.mark.parametrize("tool", ["web_search", "read", "fetch"])
async def test_goal_is_healed_for_web_browse_alone(tool):
    reply = await reply_to(tool, goal="prices")
    assert reply.error == "bad_parameter"
    assert f"goal is not a parameter of {tool}" in reply.text


async def test_a_declared_name_beats_a_synonym_and_the_loser_is_named():
    reply = await reply_to("web_search", q="hawks", query="owls")
    assert json.loads(reply.body) == {"query": "owls"}
    assert reply.notes == ["q repeats query and was ignored."]


async def test_an_unknown_parameter_is_noted_where_the_call_changes_nothing():
    reply = await reply_to("web_search", query="owls", colour="red")
    assert reply.notes == ["colour is not a parameter of web_search and was ignored."]


async def test_an_unknown_parameter_stops_a_call_that_acts():
    assert (await reply_to("web_browse", url="a.example", dry_run=True)).error == "bad_parameter"


@pytest.mark.parametrize(("name", "value"), [("max_results", "many"), ("offset", -1), ("when", "soon")])
async def test_a_bad_value_is_named_beside_a_valid_call(name, value):
    reply = await reply_to("web_search", query="owls", **{name: value})
    assert reply.text.startswith(f"Error (bad_parameter): {name}: ")
    assert 'A valid call: web_search {"query":' in reply.text


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
async def test_the_call_that_errors_show_is_valid(tool):
    reply = await reply_to(tool.name, **tool.example)
    assert not reply.is_error and not reply.notes, reply.text

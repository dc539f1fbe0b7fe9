"""A parameter class's JSON schema, in the plain subset that every host accepts."""

from functools import cache
from typing import Any

from pydantic import BaseModel

_KEPT = ("type", "description", "enum", "minimum", "maximum", "required")


@cache
def input_schema(params: type[BaseModel]) -> dict[str, Any]:
    """Cached, because the SDK lists the tools anew for every stateless HTTP call."""
    schema = params.model_json_schema()
    plain = _plain(schema, schema.get("$defs", {}))
    plain.pop("description", None)
    # Inherited parameters come first in the class and matter least.
    own_first = sorted(plain["properties"].items(), key=lambda item: item[0] == "consent")
    return plain | {"properties": dict(own_first)}


def _plain(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in node:
        (value,) = (option for option in node["anyOf"] if option.get("type") != "null")
        node = value | node
    if "$ref" in node:
        definition = definitions[node["$ref"].rpartition("/")[2]]
        node = {key: value for key, value in definition.items() if key != "description"} | node
    plain = {key: node[key] for key in _KEPT if key in node}
    if "const" in node:
        plain["enum"] = [node["const"]]
    if node.get("default"):
        plain["default"] = node["default"]
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions)
    if "properties" in node:
        plain["properties"] = {name: _plain(value, definitions) for name, value in node["properties"].items()}
    return plain

"""Argument validation: raw arguments to frozen typed parameters."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from server.arguments.names import heal
from server.arguments.values import forgive
from tools.contract import P, Tool
from tools.results import Failure


def parse(tool: Tool[P], raw: Mapping[str, Any]) -> tuple[P, list[str]] | Failure:
    """The parameters, with notes on whatever was ignored."""
    healed = heal(tool, raw)
    unknown = [f"{name[:60]} is not a parameter of {tool.name}" for name in healed.unknown]
    try:
        params = tool.params.model_validate(forgive(tool.params, healed.arguments))
    except ValidationError as error:
        return _bad_parameter(tool, [*map(_describe, error.errors()[:5]), *unknown])
    # Ignoring a name such as dry_run is only harmless when the call changes nothing.
    if unknown and not tool.read_only:
        return _bad_parameter(tool, unknown)
    overruled = [f"{name[:60]} repeats {winner}" for name, winner in healed.overruled.items()]
    return params, [f"{reason} and was ignored." for reason in (*unknown, *overruled)]


def _describe(error: ErrorDetails) -> str:
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    if error["type"] == "missing":
        return f"{name} is required"
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{name}: {message[:1].lower()}{message[1:]}" if name else message


def _bad_parameter(tool: Tool[Any], problems: list[str]) -> Failure:
    names = ", ".join(tool.params.model_fields)
    advice = f"A valid call: {tool.name} {json.dumps(dict(tool.example))}. Parameters: {names}."
    return Failure("bad_parameter", "; ".join(problems) + ".", advice)

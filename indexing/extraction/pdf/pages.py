"""The page texts, outline and title that either PDF library gets out of a file."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Content:
    pages: list[str | None] = field(default_factory=list)
    """None stands for a page that could not be read."""
    pictured: list[int] = field(default_factory=list)
    """The numbers of the pages that show something, but hold next to no text."""
    outline: list[tuple[int, int, str]] = field(default_factory=list)
    """Page index, level and title."""
    title: str | None = None
    notes: list[str] = field(default_factory=list)

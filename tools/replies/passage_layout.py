"""Lays ranked passages out in replies: a short one where the best stands out, else a long one.

A second call costs the reader more than a longer reply, and noise around a clear answer helps nobody.
"""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

from indexing.document import Document
from indexing.text.excerpts import Excerpt
from tools.replies.outline import short_title
from tools.replies.paging import line_at
from tools.replies.render import byte_size, footer_size, frame_size
from tools.results import Listing, Record

SHORT_REPLY = 1850
"""Leaves `fetch` room for its own headers and notes within 2,000 characters."""
LINK_CHARACTERS = 100
"""A passage whose link addresses take more than this is shown without them."""

_LONG_SHARE = 0.96
_NOISE = 0.15
"""Beside a clear answer, a passage that scores less is left for a later reply."""
_GAP = 20
"""The most white space between passages that are shown as one."""
_NO_URLS = "Link addresses were left out; open an offset for them."

Ranked = Sequence[tuple[Excerpt, float]]


@dataclass(frozen=True, slots=True)
class PassageLayout:
    document: Document
    query: str
    headers: Mapping[str, str | None]
    """They name the document, so only a reply's first record has them."""
    notes: Sequence[str]
    budget: int

    def at(self, ranked: Ranked, stands_out: bool, offset: int) -> Listing:
        """Past the last record, the listing is empty and its offset is their number."""
        passed = dealt = 0
        for batch in self._batches(ranked, stands_out):
            runs = self._runs(batch)
            dealt += len(batch)
            if offset < passed + len(runs):
                shown = runs[offset - passed :]
                first, *others = map(self._record, shown)
                is_bare = any(self._loses_urls(excerpt) for run in shown for excerpt, _ in run)
                notes = (*self.notes, _NO_URLS) if is_bare else self.notes
                return Listing([self._named(first), *others], offset, dealt < len(ranked), notes)
            passed += len(runs)
        return Listing([], passed, notes=self.notes)

    def _batches(self, ranked: Ranked, stands_out: bool) -> Iterator[Ranked]:
        long_reply = int(_LONG_SHARE * self.budget)
        start = 0
        if stands_out:
            # A list, a procedure or a long sentence runs on in words that the query does not have.
            opening = [ranked[0], *(entry for entry in ranked if self._adjoin(ranked[0][0], entry[0]))]
            others = [entry for entry in ranked if entry not in opening]
            ranked = [*opening, *others]
            telling = [*opening, *(entry for entry in others if entry[1] >= _NOISE)]
            start = self._fill(telling, 0, min(SHORT_REPLY, long_reply))
            yield ranked[:start]
        while start < len(ranked):
            end = self._fill(ranked, start, long_reply)
            yield ranked[start:end]
            start = end

    def _fill(self, ranked: Ranked, start: int, room: int) -> int:
        """Where the batch ends. It has one passage at least."""
        room -= footer_size([*self.notes, _NO_URLS])
        room -= frame_size(self._named(Record(""))) - frame_size(Record(""))
        # A passage's real line number would take a pass over the document.
        most_lines = len(self.document.text) if line_at(self.document, 0) else None
        widest = Record(
            "",
            score=1,
            offset=len(self.document.text),
            page=len(self.document.page_starts) or None,
            line=most_lines,
        )
        taken: list[Excerpt] = []
        for position in range(start, len(ranked)):
            excerpt = ranked[position][0]
            place = bisect(taken, excerpt.offset, key=lambda other: other.offset)
            taken.insert(place, excerpt)
            joins = sum(starmap(self._adjoin, pairwise(taken[max(0, place - 1) : place + 2])))
            frame = frame_size(replace(widest, headers=_headers(excerpt)))
            room -= byte_size(self._shown(excerpt)) + frame * (1 - joins) + len("\n\n") * joins
            if room < 0 and position > start:
                return position
        return len(ranked)

    def _runs(self, batch: Ranked) -> list[Ranked]:
        """Passages that follow one another, best run first."""
        runs: list[list[tuple[Excerpt, float]]] = []
        for entry in sorted(batch, key=lambda entry: entry[0].offset):
            if runs and self._adjoin(runs[-1][-1][0], entry[0]):
                runs[-1].append(entry)
            else:
                runs.append([entry])
        ranks = {excerpt.offset: rank for rank, (excerpt, _) in enumerate(batch)}
        return sorted(runs, key=lambda run: min(ranks[excerpt.offset] for excerpt, _ in run))

    def _adjoin(self, first: Excerpt, second: Excerpt) -> bool:
        """A record stays within one section and one page, so that its headers hold for all of it."""
        return (
            0 <= second.offset - first.end <= _GAP
            and first.heading == second.heading
            and not self.document.text[first.end : second.offset].strip()
            and self.document.page_at(first.offset) == self.document.page_at(second.offset)
        )

    def _record(self, run: Ranked) -> Record:
        excerpts = [excerpt for excerpt, _ in run]
        first = excerpts[0]
        rest = (self.document.text[a.end : b.offset] + self._shown(b) for a, b in pairwise(excerpts))
        return Record(
            self._shown(first) + "".join(rest),
            _headers(first),
            score=max(score for _, score in run),
            offset=first.offset,
            page=self.document.page_at(first.offset),
            line=line_at(self.document, first.offset),
        )

    def _named(self, record: Record) -> Record:
        headers = {"title": self.document.title, **self.headers, **record.headers}
        return replace(record, headers=headers, date=self.document.date)

    def _shown(self, excerpt: Excerpt) -> str:
        return excerpt.prose if self._loses_urls(excerpt) else excerpt.text

    def _loses_urls(self, excerpt: Excerpt) -> bool:
        is_asked_for = self.query in excerpt.text and self.query not in excerpt.prose
        return len(excerpt.text) - len(excerpt.prose) > LINK_CHARACTERS and not is_asked_for


def _headers(excerpt: Excerpt) -> dict[str, str | None]:
    return {"heading": short_title(excerpt.heading) if excerpt.heading else None, "columns": excerpt.columns}

"""Reading any CLI's conversation as a stream of turns, from any record on, in bounded memory."""

from collections.abc import Iterator, Sequence

from ccsm_tui.agents.claude import transcript as claude
from ccsm_tui.agents.codex import transcript as codex
from ccsm_tui.agents.copilot import transcript as copilot
from ccsm_tui.agents.parts import records
from ccsm_tui.agents.scan import Source
from ccsm_tui.agents.turns import Facts, Reader, Turn, mended

READERS: dict[str, Reader] = {"claude": claude, "codex": codex, "copilot": copilot}


class Transcript:
    """Only ever reads. A file that cannot be read raises OSError; a malformed record is counted and passed over."""

    def __init__(self, source: Source, facts: Facts | None = None) -> None:
        self.source, self.facts = source, facts or Facts()
        self._reader = READERS[source.kind]
        self.parts = self._reader.parts(source)
        # Where to carry on: after the last record read, but before one that is still being written.
        self.position = 0
        self.good_records = self.bad_records = 0

    def size(self) -> int:
        return sum(part.size() for part in self.parts)

    def turns(self, start: int = 0, with_results: bool = True) -> Iterator[Turn]:
        for turns in self.by_record(start, with_results):
            yield from turns

    def by_record(self, start: int = 0, with_results: bool = True) -> Iterator[Sequence[Turn]]:
        """The turns of each record, even if it has none. Between two, `position` and `facts` agree."""
        turns_in, facts, self.position = self._reader.turns_in, self.facts, start
        wanted = records(self.parts, start) if with_results else records(self.parts, start, self._reader.DULL.match)
        for offset, record in wanted:
            try:
                try:
                    turns = turns_in(record, facts, with_results)
                except ValueError:
                    turns = turns_in(mended(record), facts, with_results)
                self.good_records += 1
            except (ValueError, RecursionError):
                if not record.endswith(b"\n"):
                    continue
                turns = ()
                self.bad_records += not record.isspace()
            for turn in turns:
                turn.offset = offset
            self.position = offset + len(record)
            yield turns

    def all_facts(self) -> Facts:
        """Those of the records read so far, with what the CLI keeps beside the transcript."""
        self._reader.complete(self.source, self.facts)
        return self.facts

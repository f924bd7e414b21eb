"""The records of a conversation, which may span files. An offset counts through them all, uncompressed."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, NamedTuple, cast

_BUFFER = 1 << 18
# A longer line is passed over in pieces, so that memory has a bound.
LONGEST_RECORD = 32 << 20


class Part(NamedTuple):
    path: str
    length: int | None = None  # None, for the last part: to the end of the file
    is_one_record: bool = False

    @property
    def is_compressed(self) -> bool:
        return self.path.endswith(".zst")

    def open_at(self, offset: int) -> BinaryIO:
        file = open(self.path, "rb", _BUFFER)  # noqa: SIM115
        if not self.is_compressed:
            file.seek(offset)
            return file
        return io.BufferedReader(_Decompressed(file, offset), _BUFFER)

    def size(self) -> int:
        if self.length is not None:
            return self.length
        with self.open_at(0) as file:
            if self.is_compressed:
                return sum(map(len, iter(lambda: file.read(_BUFFER), b"")))
            return file.seek(0, io.SEEK_END)


class _Decompressed(io.RawIOBase):
    """Fails with OSError, as any other file does."""

    def __init__(self, file: BinaryIO, offset: int) -> None:
        import zstandard

        self._stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        self._offset, self._failure = offset, zstandard.ZstdError

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: object) -> int:
        try:
            if self._stream.tell() < self._offset:
                self._stream.seek(self._offset)
            return self._stream.readinto(cast(bytearray, buffer))
        except self._failure as error:
            raise OSError(0, "not valid Zstandard data") from error

    def close(self) -> None:
        self._stream.close()  # type: ignore[no-untyped-call]
        super().close()


def records(
    parts: Sequence[Part], start: int = 0, is_dull: Callable[[bytes], object] = lambda record: False
) -> Iterator[tuple[int, bytes]]:
    """Each with its offset. From a `start` inside a record, the first is the rest of that one.

    Dull records are left out, unless one comes last: the caller learns from it how far the file goes.
    """
    base = 0
    for part in parts:
        end = sys.maxsize if part.length is None else base + part.length
        if (offset := max(start, base)) < end:
            with part.open_at(offset - base) as file:
                read = file.read if part.is_one_record else file.readline
                dull = b""
                while offset < end and (record := read(LONGEST_RECORD)):
                    if not (dull := record if is_dull(record) else b""):
                        yield offset, record
                    offset += len(record)
                if dull:
                    yield offset - len(dull), dull
        base += part.length or 0

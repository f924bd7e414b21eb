"""Finding the transcripts in a CLI's folder without opening any.

Every `ccsm history` does this in a process that may just have started, so it imports next to nothing.
"""

import os
import stat

GUID_LENGTH = 36


class Source:
    """The file that a conversation is being written to."""

    __slots__ = ("guid", "home", "kind", "label", "modified", "path", "size", "stamp")

    def __init__(self, kind: str, home: str, guid: str, path: str, status: os.stat_result, label: str = "") -> None:
        self.kind, self.home, self.guid, self.path = kind, home, guid, path
        self.size, self.modified = status.st_size, status.st_mtime_ns
        # Changes whenever the file does. With the mode in it, a file that was unreadable gets another try.
        self.stamp = hash((self.size, self.modified, status.st_ino, status.st_mode))
        # Changes whenever the name does, where that is kept outside the transcript.
        self.label = label


class Scan:
    def __init__(self) -> None:
        self.kind = self.home = ""  # of the folder being scanned
        self.sources: list[Source] = []
        self.unreadable: dict[str, str] = {}
        # Where a new transcript, or a folder for one, would appear.
        self.trunks: list[str] = []

    def names_in(self, folder: str, is_trunk: bool = False) -> list[str]:
        try:
            names = os.listdir(folder)
        except OSError as error:
            self._note(folder, error)
            return []
        if is_trunk:
            self.trunks.append(folder)
        return names

    def add(self, guid: str, path: str, label: str = "") -> bool:
        """False if there is no such file."""
        try:
            status = os.stat(path)
        except OSError as error:
            self._note(path, error)
            return False
        if is_file := stat.S_ISREG(status.st_mode):
            self.sources.append(Source(self.kind, self.home, guid, path, status, label))
        return is_file

    def _note(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.unreadable[path] = error.strerror or str(error)

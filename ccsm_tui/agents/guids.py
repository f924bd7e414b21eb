import re

GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def as_guid(text: str | None) -> str | None:
    """The text in lower case if it is a GUID, and so safe in a path, a glob or an argument."""
    return text.lower() if text and GUID.fullmatch(text.lower()) else None

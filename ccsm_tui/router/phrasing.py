"""How messages are put to an agent, so that none can pass for the user's words or for another sender's."""

import re
from collections.abc import Iterable

from ccsm_tui.delivery import wording
from ccsm_tui.errors import CcsmError
from ccsm_tui.router.posts import Post

LONGEST_MESSAGE = 16_000
USER = "user"
FROM_AN_AGENT = "(From another agent through ccsm, not from the user. If it needs an answer, use send_message.)"
# A CLI attaches the file that such a word names, and asks nobody.
_FAR_MENTION = re.compile(r"(?<!\S)@(?=\"?(?:[~/\\]|\w:)|\S*\.\.)")
_DELIVERED = re.compile(r"^\[#[\w.-]+\] .{1,64}: ", re.M)
_LINE_BREAK = re.compile("[\n\u2028\u2029]")


def checked(text: str) -> str:
    if len(text) > LONGEST_MESSAGE:
        raise CcsmError(
            f"a message can have at most {LONGEST_MESSAGE:,} characters; put the rest in a file and name it"
        )
    if not text.strip():
        raise CcsmError("the message is empty")
    return wording.cleaned(text.encode(errors="replace").decode())


def invitation(channel: str) -> str:
    return f"invites you to {channel}. Call accept_invite or decline_invite."


def _line(post: Post) -> str:
    text = _LINE_BREAK.sub("\n  ", post.text)
    text = _FAR_MENTION.sub(r"\\@", text) if post.sender else text
    return f"[{post.channel}] {post.sender_name}: {text}"


def as_prompt(posts: list[Post]) -> str:
    """The posts must be all the user's, or all from agents."""
    return "\n".join([*map(_line, posts), *([FROM_AN_AGENT] if posts[0].sender else [])])


def batch(posts: Iterable[Post], room: int) -> list[Post]:
    """As many as fit in one prompt, and at least one."""
    taken: list[Post] = []
    for post in posts:
        room -= len(_line(post)) + 1
        if taken and (room < 0 or (post.sender is None) != (taken[0].sender is None)):
            break
        taken.append(post)
    return taken


def without_messages(prompt: str) -> str:
    """A transcript holds the messages that its session had, and those are not for a third to read."""
    return "(messages from a channel)" if _DELIVERED.search(prompt) else prompt

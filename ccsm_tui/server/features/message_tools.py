"""CCRouter's fourteen tools, and what an agent is told of its name and its messages through its hooks."""

import asyncio
import itertools
import time
from collections.abc import Iterable

from ccsm_tui.agents.claude.status_line import write_label
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.processes import lineage
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import tools
from ccsm_tui.protocol.channels import channel_name
from ccsm_tui.router import phrasing
from ccsm_tui.router.posts import Post
from ccsm_tui.safety.excerpts import last_turns
from ccsm_tui.server.agents.post_office import post_office_of
from ccsm_tui.server.agents.roster import Agent
from ccsm_tui.server.agents.services import Call, Hearing, services_of
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

Json = dict[str, object]
_MOST_READ, _MOST_CHARACTERS = 200, 60_000


def install(server: Server) -> None:
    _Tools(server)


class _Tools:
    def __init__(self, server: Server) -> None:
        self._server, self._office, services = server, post_office_of(server), services_of(server)
        self._roster, self._channels = self._office.roster, self._office.channels
        self._labels: dict[Session, str] = {}
        services.offer(tools.WhoAmI, lambda call, _: self._describe(call.agent, call.agent))
        services.offer(
            tools.ListSessions, lambda call, _: [self._describe(a, call.agent) for a in self._roster.everyone()]
        )
        services.offer(
            tools.GetSessionInfo, lambda call, tool: self._describe(self._roster.find(tool.name_or_id), call.agent)
        )
        services.offer(tools.SetSessionName, self._rename)
        services.offer(tools.ReadSessionTranscript, self._transcript)
        services.offer(tools.RegisterSelf, self._register)
        services.offer(tools.InviteToChannel, self._invite)
        services.offer(tools.AcceptInvite, lambda call, tool: self._answer_invitation(call.agent, tool.channel, True))
        services.offer(tools.DeclineInvite, lambda call, tool: self._answer_invitation(call.agent, tool.channel, False))
        services.offer(
            tools.ListChannels, lambda call, _: [self._channel(c, call.agent) for c in self._channels.of(call.agent.id)]
        )
        services.offer(tools.ListInvites, self._invitations)
        services.offer(tools.SendMessage, self._send)
        services.offer(tools.ReadMessages, self._read)
        services.offer(tools.LeaveChannel, self._leave)
        services.listeners.insert(0, self._on_hook)
        server.sessions.changed.connect(self._keep_label)
        server.sessions.removed.connect(lambda session: self._labels.pop(session, None))

    def _shared(self, one: Agent, other: Agent) -> list[str]:
        return sorted(set(self._channels.of(one.id)) & set(self._channels.of(other.id)))

    def _describe(self, agent: Agent, asker: Agent) -> Json:
        index, cli = (agent.session.index, agent.session.record.cli) if agent.session else (None, agent.kind)
        facts: Json = {"name": agent.name, "index": index, "cli": cli, "cwd": agent.cwd, "status": agent.status}
        own = {"is_you": True, "session_id": agent.guid} if agent is asker else {}
        return facts | {"channels": self._shared(agent, asker)} | own

    def _channel(self, channel: str, asker: Agent) -> Json:
        members = [self._roster.by_id[member].name for member in self._channels.members(channel)]
        return {"channel": channel, "members": members, "unread": self._office.posts.count_unread(asker.id, channel)}

    def _rename(self, call: Call, tool: tools.SetSessionName) -> Json:
        self._roster.rename(call.agent, tool.name)
        self._office.announce()
        return self._describe(call.agent, call.agent)

    def _register(self, call: Call, tool: tools.RegisterSelf) -> Json:
        agent, claimed = call.agent, tool.session_id.strip().casefold()
        own = [*agent.session.record.guids, str(agent.session.index)] if agent.session else [agent.guid]
        is_anothers = any(claimed == other.guid for other in self._roster.everyone() if other is not agent)
        if claimed not in (*own, agent.name.casefold()) and (agent.guid or is_anothers):
            raise CcsmError(f"that id is not yours; you are {agent.name}")
        if tool.pid and tool.pid not in lineage(call.pid or 0):
            raise CcsmError(f"that process is not yours; you are {agent.name}")
        return self._describe(agent, agent)

    async def _transcript(self, call: Call, tool: tools.ReadSessionTranscript) -> object:
        agent = self._roster.find(tool.name_or_id)
        if agent is not call.agent and not self._shared(agent, call.agent):
            raise CcsmError(f"you share no channel with {agent.name}")
        if not (agent.guid and agent.kind in IDENTITIES):
            raise CcsmError(f"{agent.name} has no transcript")
        own = agent is call.agent
        turns = await asyncio.to_thread(last_turns, self._roster.conversation_of(agent, agent.guid), tool.tail, own)
        return [
            {"role": turn.role, "text": turn.text if own else phrasing.without_messages(turn.text)} for turn in turns
        ]

    def _invite(self, call: Call, tool: tools.InviteToChannel) -> str:
        channel, target = channel_name(tool.channel), self._roster.find(tool.target_name)
        self._office.invite(call.agent, channel, target)
        return f"{target.name} is invited to {channel}, and you are in it. You are told when it accepts."

    def _answer_invitation(self, agent: Agent, given: str, accepts: bool) -> object:
        channel = channel_name(given)
        if accepts and channel in self._channels.of(agent.id):
            return self._channel(channel, agent)
        invitation = next((each for each in self._channels.invitations(agent.id) if each.channel == channel), None)
        if invitation is None:
            raise CcsmError(f"you have no invitation to {channel}, or it has expired")
        self._office.answer_invitation(agent, invitation, accepts)
        return self._channel(channel, agent) if accepts else f"You declined {channel}."

    def _name_of(self, agent: int) -> str | None:
        return self._roster.by_id[agent].name if agent in self._roster.by_id else None

    def _invitations(self, call: Call, tool: tools.ListInvites) -> object:
        return [
            {
                "channel": each.channel,
                "from": self._name_of(each.inviter),
                "expires_in_seconds": round(each.expires - time.time()),
            }
            for each in self._channels.invitations(call.agent.id)
        ]

    async def _send(self, call: Call, tool: tools.SendMessage) -> Json:
        post = await self._office.send(call.agent, channel_name(tool.channel), tool.message, tool.to, call.key)
        is_paused = "paused" in post.receipts.values()
        advice = (
            {"note": "Agents have answered each other for too long. Stop, and wait for the user."} if is_paused else {}
        )
        return {"id": post.id, "channel": post.channel, "receipts": post.receipts, **advice}

    def _read(self, call: Call, tool: tools.ReadMessages) -> object:
        agent, office, channel = call.agent, self._office, tool.channel and channel_name(tool.channel)

        def first(posts: Iterable[Post]) -> list[Post]:
            wanted = (post for post in posts if post.kind == "message" and channel in (None, "", post.channel))
            taken = list(itertools.islice(wanted, _MOST_READ))
            sizes = itertools.accumulate(len(post.text) for post in taken)
            return [post for post, size in zip(taken, sizes, strict=True) if size <= _MOST_CHARACTERS]

        # If the answer to this very call was lost with a server, it is given again.
        unread = office.posts.read_by_call(agent.id, call.key) or first(office.waiting(agent, only_queued=False))
        posts = {*unread, *(first(office.posts.seen_by(agent.id)) if tool.include_read else ())}
        if channel and not posts:
            self._channels.require_member(channel, agent.id)
        office.hand_over(agent, unread, "read", call.key)
        return [
            {
                "id": post.id,
                "channel": post.channel,
                "from": post.sender_name,
                "to": post.target_name,
                "text": post.text,
            }
            | ({"receipts": office.row_of(post).receipts} if post.sender == agent.id else {})
            for post in sorted(posts)
        ]

    def _leave(self, call: Call, tool: tools.LeaveChannel) -> str:
        self._channels.require_member(channel := channel_name(tool.channel), call.agent.id)
        self._channels.leave(channel, call.agent.id)
        self._office.announce()
        return f"You left {channel}."

    def _on_hook(self, hearing: Hearing) -> None:
        agent, call, answer, _ = hearing
        if not self._server.settings.last_good.messaging.enabled or call.moment not in ("start", "prompt"):
            return
        if call.moment == "start" or agent.introduced != (call.guid, agent.name):
            agent.introduced = (call.guid, agent.name)
            channels = f" You are in {', '.join(joined)}." if (joined := self._channels.of(agent.id)) else ""
            answer.tell(
                f"Your session's name in ccsm is \"{agent.name}\". Its tools reach the user's other agents.{channels}"
            )
        if call.moment == "prompt" and (agent.session is None or agent.kind == "custom"):
            self._office.heard_user(agent)
            self._bring_messages(hearing)

    def _bring_messages(self, hearing: Hearing) -> None:
        """For an agent that nothing is typed into."""
        while posts := phrasing.batch(self._office.waiting(hearing.agent), hearing.room - 300):
            if len(text := phrasing.as_prompt(posts)) > hearing.room - 100:
                hearing.answer.tell("More messages are waiting: call read_messages.")
                return
            hearing.answer.tell(text)
            self._office.hand_over(hearing.agent, posts, "delivered")

    def _keep_label(self, session: Session) -> None:
        if session.agent and session.agent.notes and self._labels.get(session) != session.record.name:
            self._labels[session] = session.record.name
            write_label(session.agent.notes, session.record.name)

"""Storing messages and getting them to their recipients.

The receipts are the truth about what is undelivered. A session has at most one prompt made from them in its
delivery queue, and until that is pasted, later messages join it, so ten that come during a turn start one more.
"""

import asyncio
import itertools
import os
import time
from collections.abc import Iterable, Iterator
from functools import cache

from ccsm_tui.delivery.queue import Message
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.channels import ChannelsChanged, PostRow
from ccsm_tui.protocol.windows import Notice
from ccsm_tui.router import phrasing
from ccsm_tui.router.channels import Channels, Invitation
from ccsm_tui.router.posts import Kind, Post, Posts, State
from ccsm_tui.server.agents.roster import Agent, roster_of
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.session import Session
from ccsm_tui.server.until import until

_RECEIPT_SECONDS, _ANNOUNCE_SECONDS = 2.0, 0.1
_PAUSED, _REMEDY = "its messages are paused", "channels"


class PostOffice:
    def __init__(self, server: Server) -> None:
        self._server, self._couriers, self.roster = server, couriers_of(server), roster_of(server)
        self.channels, self.posts = Channels(server.registry), Posts(server.registry)
        self._announcing: asyncio.TimerHandle | None = None
        self._paused_senders = {post.sender for post in self.posts.paused()}
        self._couriers.settling.connect(self._on_settling)
        self._couriers.settled.connect(lambda session, message: self._feed(self.roster.if_enrolled(session)))
        self.roster.departed.connect(self._on_departure)
        for signal in (server.sessions.typed_in, server.sessions.prompted):
            signal.connect(lambda session: self.heard_user(self.roster.if_enrolled(session)))
        server.sessions.started.connect(lambda session: self._feed(self.roster.if_enrolled(session)))

    def announce(self) -> None:
        def send() -> None:
            self._announcing = None
            self._server.broadcast(ChannelsChanged())

        self._announcing = self._announcing or asyncio.get_running_loop().call_later(_ANNOUNCE_SECONDS, send)

    def _on_departure(self) -> None:
        self.channels.dissolve_empty()
        self.announce()

    def row_of(self, post: Post) -> PostRow:
        known = self.roster.by_id
        receipts = {
            known[agent].name: str(state) for agent, state in self.posts.receipts(post.id).items() if agent in known
        }
        return PostRow(post.id, post.channel, post.sender_name, post.target_name, post.text, post.time, receipts)

    # Sending

    async def send(self, sender: Agent | None, channel: str, text: str, to: str | None, key: str | None) -> PostRow:
        """A sender of None is the user. It waits a moment for recipients that can take the message now."""
        if post := self.posts.with_key(key):
            return self.row_of(post)
        text, members = phrasing.checked(text), self.channels.members(channel)
        if sender:
            self.channels.require_member(channel, sender.id)
        target = self.roster.find(to) if to else None
        if target and target.id not in members:
            raise CcsmError(f"{target.name} is not in {channel}")
        recipients = [
            agent
            for agent in ([target] if target else map(self.roster.by_id.__getitem__, members))
            if agent is not sender
        ]
        if not recipients:
            waits = "; an invitation has yet to be accepted" if self.channels.invited_to(channel) else ""
            raise CcsmError(f"nobody else is in {channel}{waits}" if not target else "you cannot send to yourself")
        if sender is None:
            self.resume(channel)
        post = self._store(sender, channel, text, target, recipients, key)
        sessions = [agent.session for agent in recipients if agent.session]
        await until(
            lambda: not any(map(self._couriers.is_taking_now, sessions)), [self._couriers.settled], _RECEIPT_SECONDS
        )
        return self.row_of(post)

    def invite(self, inviter: Agent, channel: str, target: Agent) -> None:
        members = self.channels.members(channel)
        if members and inviter.id not in members:
            raise CcsmError(f"{channel} exists, and only its members can invite to it")
        if target is inviter or target.id in members:
            raise CcsmError(
                "you cannot invite yourself" if target is inviter else f"{target.name} is already in {channel}"
            )
        if target.id not in self.channels.invited_to(channel):
            with self._server.registry.transaction():
                self.channels.join(channel, inviter.id)
                minutes = self._server.settings.last_good.messaging.invitation_minutes
                self.channels.invite(channel, target.id, inviter.id, minutes * 60)
                self._store(inviter, channel, phrasing.invitation(channel), target, [target], None, "invitation")

    def answer_invitation(self, agent: Agent, invitation: Invitation, accepts: bool) -> None:
        """The inviter has ended its turn by now, and would otherwise wait for ever."""
        channel, members = invitation.channel, self.channels.members(invitation.channel)
        with self._server.registry.transaction():
            (self.channels.join if accepts else self.channels.uninvite)(channel, agent.id)
            if invitation.inviter in members:
                inviter, text = self.roster.by_id[invitation.inviter], "has joined." if accepts else "has declined."
                self._store(agent, channel, text, inviter, [inviter], None, "answer")
        notices = [post for post in self.posts.unread(agent.id) if (post.kind, post.channel) == ("invitation", channel)]
        self.hand_over(agent, notices, "read")
        self.announce()

    def _store(
        self,
        sender: Agent | None,
        channel: str,
        text: str,
        target: Agent | None,
        recipients: list[Agent],
        key: str | None,
        kind: Kind = "message",
    ) -> Post:
        limits, now = self._server.settings.last_good.messaging, time.time()
        if sender:
            sent = sender.sent
            while sent and sent[0] < now - 60:
                sent.popleft()
            if len(sent) >= limits.per_minute:
                raise CcsmError(f"the limit is {limits.per_minute} messages a minute; wait {sent[0] + 61 - now:.0f} s")
            sent.append(now)
        depth = sender.depth + 1 if sender else 0
        is_paused = sender is not None and (depth > limits.longest_chain or sender.id in self._paused_senders)
        number, name = (sender.id, sender.name) if sender else (None, phrasing.USER)
        post = Post(0, channel, number, name, target.name if target else None, text, kind, depth, now)
        with self._server.registry.transaction():
            post = self.posts.add(post, key, [agent.id for agent in recipients], "paused" if is_paused else "queued")
        if sender and is_paused and sender.id not in self._paused_senders:
            self._tell_of_pause(sender, channel, limits.longest_chain)
        for agent in recipients:
            self._feed(agent)
        self.announce()
        return post

    # Pausing

    def _tell_of_pause(self, sender: Agent, channel: str, longest: int) -> None:
        self._paused_senders.add(sender.id)
        why = f"agents answered each other {longest} times; `ccsm channel resume {channel[1:]}` lets them go on"
        self._server.broadcast(Notice(f"{channel} is paused: {why}"))
        if sender.session:
            self._server.sessions.set_problem(sender.session, f"{_PAUSED}: {why}", _REMEDY)

    def heard_user(self, agent: Agent | None) -> None:
        if agent:
            agent.depth = 0
            if agent.id in self._paused_senders:
                self._release({agent.id})

    def resume(self, channel: str) -> None:
        for member in self.channels.members(channel):
            self.roster.by_id[member].depth = 0
        self._release({post.sender for post in self.posts.paused() if post.channel == channel})

    def _release(self, senders: set[int | None]) -> None:
        if not senders:
            return
        self.posts.release([post.id for post in self.posts.paused() if post.sender in senders])
        self._paused_senders -= senders
        for agent in list(self.roster.by_id.values()):
            if agent.id in senders and agent.session and agent.session.remedy == _REMEDY:
                self._server.sessions.set_problem(agent.session, None)
            self._feed(agent)
        self.announce()

    # Delivering

    def _prompt_of(self, agent: Agent) -> Message | None:
        pending = self._couriers.queue.pending(agent.session.index) if agent.session else ()
        return next((message for message in pending if message.posts), None)

    def waiting(self, agent: Agent, only_queued: bool = True) -> Iterator[Post]:
        """Without what is being typed in, and without an invitation that no longer stands."""
        prompt, invited = self._prompt_of(agent), {found.channel for found in self.channels.invitations(agent.id)}
        on_its_way = prompt.posts if prompt and prompt.attempt else ()
        for post in self.posts.unread(agent.id, only_queued):
            if post.id not in on_its_way and (post.kind != "invitation" or post.channel in invited):
                yield post

    def _feed(self, agent: Agent | None) -> None:
        """Nothing is ever typed into a shell or a custom command."""
        if not (agent and (session := agent.session) and agent.kind != "custom" and session in self._server.sessions):
            return
        if (prompt := self._prompt_of(agent)) and prompt.attempt:
            return
        posts = phrasing.batch(self.waiting(agent), phrasing.LONGEST_MESSAGE)
        numbers = [post.id for post in posts]
        if prompt and not posts:
            self._couriers.withdraw(session, prompt)
        elif prompt and numbers != prompt.posts:
            prompt.text, prompt.posts = phrasing.as_prompt(posts), numbers
            self._couriers.queue.save(prompt)
        elif posts and not prompt:
            # Never the sender's environment, which may hold its keys.
            self._couriers.add(
                session, Message(phrasing.as_prompt(posts), "channel", posts=numbers), session.client or os.environ
            )

    def _on_settling(self, session: Session, message: Message) -> None:
        if message.posts and (agent := self.roster.if_enrolled(session)):
            queued = itertools.takewhile(lambda post: post.id <= message.posts[-1], self.posts.unread(agent.id, True))
            taken = [post for post in queued if post.id in message.posts]
            self._note(agent, taken, "failed" if message.failure else "delivered")

    def hand_over(self, agent: Agent, posts: Iterable[Post], state: State, call: str | None = None) -> None:
        """The agent has them by another way than its prompt."""
        self._note(agent, list(posts), state, call)
        self._feed(agent)

    def _note(self, agent: Agent, posts: list[Post], state: State, call: str | None = None) -> None:
        if posts:
            self.posts.mark(agent.id, [post.id for post in posts], state, call)
            agent.depth = max(agent.depth, *(post.depth for post in posts))
            self.announce()


@cache
def post_office_of(server: Server) -> PostOffice:
    return PostOffice(server)

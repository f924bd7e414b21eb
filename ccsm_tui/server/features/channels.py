"""The user's side of messaging."""

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import channels as requests
from ccsm_tui.protocol.channels import channel_name
from ccsm_tui.server.agents.post_office import post_office_of
from ccsm_tui.server.agents.roster import Agent
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server


def install(server: Server) -> None:
    office = post_office_of(server)
    roster, channels = office.roster, office.channels

    def member(agent: Agent, channel: str | None = None) -> requests.Member:
        cli, index = (agent.session.record.cli, agent.session.index) if agent.session else (agent.kind, None)
        return requests.Member(agent.name, cli, agent.status, index, office.posts.count_unread(agent.id, channel))

    def existing(given: str) -> str:
        roster.sweep()
        if not channels.members(channel := channel_name(given)):
            raise CcsmError(f"there is no channel {channel}; `ccsm channel add` makes one")
        return channel

    def agent_behind(connection: Connection) -> Agent | None:
        """A command that an agent runs in its own shell is not the user speaking."""
        session = roster.pane_of(connection)
        return roster.of(session) if session and session.record.kind != "custom" else None

    def require_user(connection: Connection) -> None:
        if agent_behind(connection):
            raise CcsmError("only the user can do that; an agent has ccsm's MCP tools")

    def list_all(connection: Connection, request: requests.ListChannels) -> list[requests.ChannelRow]:
        roster.sweep()
        paused = {post.channel for post in office.posts.paused()}
        return [
            requests.ChannelRow(
                name,
                [member(roster.by_id[agent], name) for agent in channels.members(name)],
                [roster.by_id[agent].name for agent in channels.invited_to(name) if agent in roster.by_id],
                name in paused,
            )
            for name in channels.all()
        ]

    def log(connection: Connection, request: requests.ChannelLog) -> list[requests.PostRow]:
        require_user(connection)
        if not (posts := office.posts.log(channel_name(request.channel), request.limit)):
            existing(request.channel)
        return [office.row_of(post) for post in posts]

    async def post(connection: Connection, request: requests.PostToChannel) -> requests.PostRow:
        return await office.send(agent_behind(connection), existing(request.channel), request.text, request.to, None)

    def add(connection: Connection, request: requests.AddMember) -> None:
        require_user(connection)
        channels.join(channel_name(request.channel), (agent := roster.find(request.session)).id)
        office.hand_over(agent, (), "read")  # an invitation that is on its way no longer stands
        office.announce()

    def remove(connection: Connection, request: requests.RemoveMember) -> None:
        require_user(connection)
        channel, agent = existing(request.channel), roster.find(request.session)
        if agent.id not in (*channels.members(channel), *channels.invited_to(channel)):
            raise CcsmError(f"{agent.name} is not in {channel}")
        channels.uninvite(channel, agent.id)
        channels.leave(channel, agent.id)
        office.hand_over(agent, (), "read")
        office.announce()

    def resume(connection: Connection, request: requests.ResumeChannel) -> None:
        require_user(connection)
        office.resume(channel_name(request.channel))

    server.handle(requests.ListChannels, list_all)
    server.handle(requests.ChannelLog, log)
    server.handle(requests.PostToChannel, post)
    server.handle(requests.AddMember, add)
    server.handle(requests.RemoveMember, remove)
    server.handle(requests.ResumeChannel, resume)
    server.handle(requests.ListAgents, lambda connection, request: [member(agent) for agent in roster.everyone()])
    server.started.connect(office.posts.drop_old)

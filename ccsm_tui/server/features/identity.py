"""Keeps each session's GUID equal to the conversation that its CLI has on screen."""

from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session


def install(server: Server) -> None:
    def check(session: Session, *_: object) -> None:
        identity, agent = IDENTITIES.get(session.record.kind), session.agent
        if identity is None or agent is None or session.pane is None:
            return
        agent.title = session.pane.emulator.screen.title
        guid = identity.conversation_on_screen(agent) or session.record.guid
        known = guid == session.record.guid and session.record.has_transcript
        has_transcript = known or bool(guid and identity.find_transcript(agent.home, guid, session.record.cwd))
        server.sessions.update(session, guid=guid, has_transcript=has_transcript)

    server.sessions.active.connect(check)
    server.sessions.ending.connect(check)
    server.sessions.ended.connect(check)

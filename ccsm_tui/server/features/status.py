"""What each running agent is doing, as it reports through OSC 7501."""

from ccsm_tui.protocol.rows import Status
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.terminal.screen import Report

_STATES: dict[str, Status] = {
    "idle": "idle",
    "working": "working",
    "blocked": "waiting",
    "done": "done",
    "error": "error",
}


def install(server: Server) -> None:
    def on_report(session: Session, report: Report) -> None:
        if report.kind != "7501" or not (session.pane and session.agent):
            return
        fields = dict(field.partition("=")[::2] for field in report.payload.split(":"))
        if "id" not in fields and fields.get("state") in _STATES:
            server.sessions.set_status(session, _STATES[fields["state"]])

    def on_active(session: Session) -> None:
        if session.status == "starting":
            server.sessions.set_status(session, "idle")

    server.sessions.reported.connect(on_report)
    server.sessions.active.connect(on_active)

"""Requests about the sidebar's folders and order."""

from ccsm_tui.protocol import folders as messages
from ccsm_tui.server.core import Server
from ccsm_tui.server.sidebar_folders import folders_of


def install(server: Server) -> None:
    folders = folders_of(server)
    server.handle(messages.ListFolders, lambda _, request: folders.listed)
    server.handle(messages.AddFolder, lambda _, request: folders.add(request.name))
    server.handle(messages.RenameFolder, lambda _, request: folders.rename(request.folder, request.name))
    server.handle(messages.RemoveFolder, lambda _, request: folders.remove(request.folder))
    server.handle(messages.MoveFolder, lambda _, request: folders.move(request.folder, request.place))
    server.handle(messages.CollapseFolder, lambda _, request: folders.collapse(request.folder, request.collapsed))
    server.handle(messages.MoveSession, lambda _, request: folders.place(request))

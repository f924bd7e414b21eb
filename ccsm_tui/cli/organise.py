"""`ccsm move` and `ccsm folder`."""

from ccsm_tui.cli.common import Parser, print_json, request


def run_move(words: list[str]) -> None:
    parser = Parser("move", session=True)
    parser.add_argument("folder", help="made if it is new; Unsorted takes the session out of any")
    parser.add_argument("--before", metavar="SESSION", help="where in the folder (default: last)")
    options = parser.parse_args(words)
    before = request("get", session=options.before)["index"] if options.before else None
    request("move", session=options.session, folder=options.folder, before=before)


def run_folder(words: list[str]) -> None:
    parser = Parser("folder", as_json=True)
    parser.epilog = "folder list | add NAME | rename OLD NEW | rm NAME (its sessions are kept)"
    parser.add_argument("action", choices=("list", "add", "rename", "rm"))
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args(words)
    match [options.action, *options.names]:
        case ["list"] if options.json:
            print_json(request("folders"))
        case ["list"]:
            print(*(folder["name"] for folder in request("folders")), sep="\n")
        case ["add", name]:
            folder = request("add_folder", name=name)
            if options.json:
                print_json(folder)
        case ["rename", old, new]:
            request("rename_folder", folder=old, name=new)
        case ["rm", name]:
            request("remove_folder", folder=name)
        case _:
            parser.error(f"use {parser.epilog}")

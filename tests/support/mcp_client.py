"""Calling ccsm's MCP tools as a session, or as an agent outside ccsm, over the real `ccsm mcp`."""

import itertools
import json
import socket
import subprocess
import sys

from tests.support.waiting import wait_for

# Runs each command that connects as a child of its own, with the connection as its standard streams.
_HOST = """
import socket, subprocess, sys
listener = socket.socket(socket.AF_UNIX)
listener.bind("\\0" + sys.argv[1])
listener.listen()
while True:
    with listener.accept()[0] as connection:
        command = connection.makefile("rb", 0).readline().decode()
        subprocess.Popen(command, shell=True, stdin=connection, stdout=connection)
"""
_numbers = itertools.count()


class Refused(Exception):
    pass


class Caller:
    """`caller.send_message(channel=…)` gives the tool's result, or raises Refused."""

    def __init__(self, machine, name=None, is_outside=False):
        self._address, self.process = f"{hash(machine.home)}-{next(_numbers)}", None
        argv = [sys.executable, "-IS", "-c", _HOST, self._address]
        if is_outside:
            self.process = subprocess.Popen(argv, cwd=machine.project)
            machine.strangers.append(self.process)
        else:
            self.index = machine.call("new", cwd=str(machine.project), name=name, args=argv)["index"]
        self.connect()
        if is_outside and name:
            self.set_session_name(name=name)

    def _start(self, command):
        connection = socket.socket(socket.AF_UNIX)
        wait_for(lambda: not connection.connect_ex(f"\0{self._address}"))
        connection.sendall(f"{command}\n".encode())
        return connection

    def connect(self):
        self._stream = self._start("exec ccsm mcp").makefile("rw")
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)

    def exchange(self, line):
        print(line, file=self._stream, flush=True)
        return json.loads(self._stream.readline())

    def request(self, method, **params):
        return self.exchange(json.dumps({"jsonrpc": "2.0", "id": next(_numbers), "method": method, "params": params}))

    def run(self, command, given=""):
        with self._start(command) as connection:
            connection.sendall(given.encode())
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile().read()

    def hook(self, event, *words, **payload):
        """What Claude would be told."""
        printed = self.run(f"ccsm hook claude {event} {' '.join(words)}", json.dumps(payload, indent=1))
        return json.loads(printed)["hookSpecificOutput"] if printed else {}

    def __getattr__(self, tool):
        def call(**arguments):
            result = self.request("tools/call", name=tool, arguments=arguments)["result"]
            text = result["content"][0]["text"]
            if result.get("isError"):
                raise Refused(text)
            return json.loads(text) if text[:1] in "[{" else text

        return call

    def texts(self, **arguments):
        return [message["text"] for message in self.read_messages(**arguments)]

"""Plays a recording for ever at its own pace, as a stand-in for a busy agent: replay.py CAST START_SECONDS."""

import json
import os
import sys
import termios
import time
import tty

with open(sys.argv[1]) as cast:
    events = [(at, data.encode()) for at, kind, data in map(json.loads, cast.readlines()[1:]) if kind == "o"]
tty.setraw(0)
began = time.monotonic() - float(sys.argv[2]) % events[-1][0]
while True:
    for at, data in events:
        time.sleep(max(0, began + at - time.monotonic()))
        while data:
            data = data[os.write(1, data) :]
    termios.tcflush(0, termios.TCIFLUSH)  # the answers to its queries
    began = time.monotonic()

import os
import shutil
import socket
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.waiting import wait_for


def serve(machine, *words):
    machine.strangers.append(
        process := subprocess.Popen(["ccsm", "web", *words], cwd=machine.project, stdout=subprocess.PIPE, text=True)
    )
    return urlsplit(process.stdout.readline().strip())


def status(url, path, **headers):
    connection = HTTPConnection(url.netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_nothing_is_served_without_the_token_or_to_another_site(machine):
    url = serve(machine, "--port", "0")
    page, socket_path = f"/?{url.query}", f"/ws/{url.query.removeprefix('token=')}"
    upgrade = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Key": "A" * 22 + "==",
        "Sec-WebSocket-Version": "13",
    }
    assert (url.hostname, status(url, page)) == ("127.0.0.1", 200)
    assert {
        status(url, path, **upgrade) for path in ("/", "/?token=", "/?token=%ff", "/ws", "/ws/wrong", "/download/x")
    } == {401}
    assert status(url, page, Host=f"evil.example:{url.port}") == 403
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        assert status(url, socket_path, Origin=origin, **upgrade) == 403
    assert "not running" in machine.ok("server", "status")
    assert "in use" in machine.fails("web", "--port", url.port)


def test_it_takes_the_next_port_if_the_default_is_busy(machine):
    first, second = serve(machine), serve(machine)
    assert 7777 <= first.port < second.port
    with socket.create_connection(("127.0.0.1", second.port)):
        assert first.query != second.query


def test_typing_in_a_browser_is_echoed(machine):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    machine.new("--", "sh")
    url, asked, shown = serve(machine, "--port", "0"), [], bytearray()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=os.path.realpath(chromium)).new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on(
            "websocket", lambda ws: ws.on("framereceived", lambda data: isinstance(data, bytes) and shown.extend(data))
        )

        def shows(text):
            wait_for(lambda: page.evaluate("1") and text in shown, lambda: bytes(shown[-2000:]))

        page.goto(url.geturl())
        shows(b"help")
        page.mouse.click(600, 300)
        page.keyboard.type("echo $((6 * 7))-$TEXTUAL_DRIVER-end\n")
        shows(b"42--end")
        page.keyboard.press("Control+\\")
        page.keyboard.press("d")
        page.wait_for_selector("#closed", state="visible")
    assert all(address.startswith(f"http://{url.netloc}/") for address in asked) and machine.row(1)["pid"]

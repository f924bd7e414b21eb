"""What the user types, pastes and points at, through the app and the server, into a child."""

import pytest

from tests.support.agents import READY, wait_until_ready
from tests.support.probe import Probe
from tests.support.waiting import wait_for
from tests.support.window import PREFIX


def test_keys_that_textual_would_take_reach_the_child(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    for keys in ("\x03\x11\x10\x1a\t\x1b[Z", "\x1b\r", "\x1bb", "\x1b0", "\n", "\x1b", "\x1b\x1b", "日本", "\x1b[1;5D"):
        window.type(keys)
        probe.expect(keys)
    window.type(PREFIX * 2 + "\0\0")
    probe.expect(PREFIX + "\0")


@pytest.mark.parametrize(
    ("asks", "gets"),
    [("", "\n\x1b[A"), ("\x1b[?1h\x1b[>4;2m", "\x1b[27;2;13~\x1bOA"), ("\x1b[>1u", "\x1b[13;2u\x1b[A")],
)
def test_keys_are_spelled_as_the_child_asked(machine, asks, gets):
    probe = Probe(machine, asks)
    window = probe.window(machine)
    for shift_enter in ("\x1b[13;2u", "\x1b[27;2;13~"):
        window.type(shift_enter + "\x1b[A")
        probe.expect(gets)


def test_shift_enter_makes_a_newline_in_each_cli(machine, cli):
    window = machine.open("new", "--cli", cli)
    window.wait_for(READY[cli])
    wait_until_ready(machine, 1)
    window.type("above!")
    window.wait_for("above!")
    window.type("\x1b[13;2u")
    window.type("below!")
    x, y = window.wait_for("below!")
    assert window.wait_for("above!") == (x, y - 1)
    assert "Heard" not in window.text()


def test_a_paste_is_one_paste_and_has_brackets_only_if_asked(machine):
    lines = "\r".join(f"line {n}{PREFIX}d" for n in range(12))
    probe = Probe(machine)
    window = probe.window(machine)
    window.type(f"\x1b[200~{lines}\x1b[201~")
    probe.expect(lines)
    probe.print("\x1b[?2004hbracketed")
    window.wait_for("bracketed")
    window.type(f"\x1b[200~{lines}\x1b[201~")
    probe.expect(f"\x1b[200~{lines}\x1b[201~")


def test_a_huge_paste_to_a_stalled_reader_arrives_whole_while_other_panes_respond(machine):
    gate = machine.home / "gate"
    script = f"stty raw -echo; mkfifo {gate}; echo stalled; cat {gate}; head -c 5000000 > pasted; echo finished"
    machine.new("--", "sh", "-c", script)
    other = Probe(machine)
    window = machine.open(1)
    window.wait_for("stalled")
    text = "".join(f"{n:09}é" for n in range(460_000)).encode()[:4_999_995] + b"ended"
    window.type(b"\x1b[200~" + text + b"\x1b[201~\x1b2still here")
    other.expect("still here")
    gate.write_text("")
    machine.wait_for_text(1, "finished")
    assert (machine.project / "pasted").read_bytes() == text


def test_the_mouse_and_focus_are_forwarded_in_the_panes_own_coordinates(machine):
    probe = Probe(machine, "\x1b[?1002h\x1b[?1006h\x1b[?1004h")
    window = probe.window(machine)
    probe.expect("\x1b[I")
    x, y = window.wait_for("probe ready")
    window.drag((x + 2, y + 1), (0, y + 3))
    window.mouse(64, x, y)
    window.type("\x1b[O")
    probe.expect("\x1b[<0;3;2M\x1b[<32;1;4M\x1b[<0;1;4m\x1b[<64;1;1M\x1b[O")


def test_the_wheel_is_arrow_keys_on_an_alternate_screen_that_ignores_the_mouse(machine):
    probe = Probe(machine, "\x1b[?1049h")
    window = probe.window(machine)
    window.mouse(65, *window.wait_for("probe ready"))
    probe.expect("\x1b[B" * 3)


def test_ctrl_c_stops_a_flood_and_a_flood_does_not_stall_its_neighbour(machine):
    machine.new("--", "sh", "-c", "trap 'echo interrupted' INT; yes flood; cat")
    probe = Probe(machine)
    window = machine.open(1)
    window.wait_for("flood")
    window.command("|typed")
    probe.expect("typed")
    window.command("o\x03")
    window.wait_for("interrupted")


@pytest.mark.parametrize("signal_name", ["SIGTSTP", "SIGSTOP"])
def test_a_child_that_suspends_itself_is_woken(machine, signal_name):
    source = f"""
        import os, signal, termios, tty
        cooked = termios.tcgetattr(0)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
        tty.setraw(0)
        print("raw", flush=True)
        os.read(0, 1)
        termios.tcsetattr(0, termios.TCSANOW, cooked)
        print("run fg to resume", flush=True)
        os.kill(0, signal.{signal_name})
        signal.sigwait([signal.SIGCONT])
        input("awake")
    """
    machine.new("--", machine.program("sleeper", source))
    machine.wait_for_text(1, "raw")
    machine.ok("send", "--raw", 1, "\x1a")
    machine.wait_for_text(1, "awake")


def test_ctrl_z_does_not_leave_a_cli_dead(machine, cli):
    window = machine.open("new", "--cli", cli)
    window.wait_for(READY[cli])
    wait_until_ready(machine, 1)
    printed = len(window.output)
    window.type("\x1a")

    def takes_a_key():
        window.type("z")
        return len(window.output) > printed and "zzz" in window.text() and READY[cli] in window.text()

    wait_for(takes_a_key, window.text)

from tests.support import stand_in


def test_one_key_sleeps_and_opening_wakes_the_same_conversation(machine):
    for name in ("api", "site"):
        stand_in.start(machine, name=name)
    machine.ok("send", "--wait", "api", "before")
    guid = machine.row("api")["guid"]
    window = machine.open("api")
    window.wait_for("Heard before")
    window.command("Z")
    machine.wait_for_row("api", status="asleep", pid=None)
    window.command("j")
    window.command("k")
    window.wait_for("Asleep")
    window.command("j")
    window.command("1")
    machine.wait_for_row("api", status="idle", guid=guid)


def test_a_draft_is_not_lost_without_a_yes(machine):
    stand_in.start(machine)
    window = machine.open(1)
    window.wait_for("a custom status line")
    window.type("half a thought")
    window.wait_for("half a thought")
    assert "holds a draft; pass --force" in machine.fails("sleep", 1)
    window.command("Z")
    window.wait_for("holds a draft")
    window.type("y")
    machine.wait_for_row(1, status="asleep")


def test_automatic_sleep_spares_every_session_with_something_to_lose(machine):
    keys = {
        "working": "HOLD\r",
        "waiting": "RUN\r",
        "draft": "unsent",
        "serving": "SERVE\r",
        "shown": "",
        "done": "hi\r",
    }
    for name, typed in keys.items():
        stand_in.start(machine, name=name)
        machine.ok("send", "--raw", name, typed)
    machine.new("--cli", "shell", "--name", "plain")
    machine.open("shown").wait_for("a custom status line")
    machine.write_settings("sleep_after_minutes = 0.03")
    machine.new("--cli", "claude", "--name", "idle")
    machine.wait_for_row("idle", status="asleep", unseen=False)
    assert [row["name"] for row in machine.rows() if row["status"] == "asleep"] == ["done", "idle"]


def test_sleep_and_an_unseen_answer_outlive_the_server(machine):
    stand_in.start(machine)
    machine.ok("send", "--wait", 1, "before")
    machine.ok("wait", 1)
    machine.ok("sleep", 1)
    machine.ok("server", "stop")
    machine.ok("resume", "--all")
    machine.wait_for_row(1, status="asleep", unseen=True)
    machine.ok("send", 1, "after")
    assert machine.ok("wait", 1) == "done\n"
    assert stand_in.recorded(machine) == ["before", "after"]


def test_what_could_not_be_woken_does_not_sleep(machine):
    machine.new("--cli", "shell")
    assert "no conversation that could be woken" in machine.fails("sleep", 1, "--force")
    machine.ok("stop", 1)
    assert "is stopped" in machine.fails("sleep", 1)


def test_stopping_or_archiving_a_sleeper_means_that_nothing_wakes_it(machine):
    for command in ("stop", "archive"):
        index = stand_in.start(machine)
        machine.ok("send", index, "unseen")
        machine.ok("wait", index, "--for", "done")
        machine.ok("sleep", index)
        machine.ok(command, index)
        assert "when it is resumed" in machine.run("send", index, "later").stderr
        assert (machine.row(index)["status"], machine.row(index)["unseen"]) == ("stopped", False)

from tests.support.waiting import wait_for

SAYS_ITS_SIZE = "echo $0; while read key; do echo $key $(stty size); done"


def test_splits_resize_zoom_and_come_back_after_a_detach(machine):
    for name in ("third", "second", "first"):
        machine.new("--name", name, "--", "sh", "-c", SAYS_ITS_SIZE, f"I am {name}")
    window = machine.open("first")
    window.wait_for("I am first")
    window.command("|a\r")
    window.wait_for("a 28 43")
    window.command("-b\r")
    window.wait_for("b 14 43")
    border = window.wait_for("I am second")[0] - 1
    window.drag((border, 5), (border - 10, 5))
    window.command("\x1b[1;2Ac\r")
    window.wait_for("c 16 53")
    window.command("zd\r")
    window.wait_for("d 28 120")
    window.wait_until_gone("I am first")
    window.command("z")
    window.command("\x1b[De\r")
    window.wait_for("e 28 32")
    window.wait_for("ccsm ·")
    places = [window.wait_for(f"I am {name}") for name in ("first", "second", "third")]
    window.command("d")
    window.wait_for_exit()

    window = machine.open("third")
    assert [window.wait_for(f"I am {name}") for name in ("first", "second", "third")] == places
    window.command("q")
    window.wait_until_gone("I am third")
    machine.ok("rm", "second", "--yes")
    window.wait_until_gone("I am second")
    window.type("f\r")
    window.wait_for("f 28 86")
    assert machine.row("third")["pid"]


def test_a_window_of_one_cell_and_back(machine):
    machine.new("--", "sh", "-c", SAYS_ITS_SIZE, "hello")
    window = machine.open(1)
    window.wait_for("hello")
    window.command("|")
    window.wait_for("Close this pane")
    window.resize(1, 1)
    wait_for(lambda: len(machine.screen(1).split("\n")) == 1)
    window.resize(120, 30)
    window.wait_for("Close this pane")
    window.wait_for("hello")

import time


def wait_for(condition, what=None, timeout=40):
    """Poll until the condition gives something true, and return that. `what` explains a time-out."""
    deadline, pause = time.monotonic() + timeout, 0.002
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out: {what() if callable(what) else what or condition}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result

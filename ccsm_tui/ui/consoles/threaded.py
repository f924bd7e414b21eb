import contextlib
import threading

from ccsm_tui.protocol.transport.threaded import from_any_thread
from ccsm_tui.ui.consoles import Listener


class ThreadedConsole:
    """For input that only a blocking call can read."""

    _reader: threading.Thread | None = None

    def open(self, listener: Listener) -> None:
        self._listener, self._tell = listener, from_any_thread()

    def read(self, is_wanted: bool) -> None:
        if is_wanted and not self._reader:
            self._reader = threading.Thread(target=self._run, daemon=True)
            self._reader.start()

    def _run(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._read_until_gone()
            self._tell(self._listener.on_gone)

    def _read_until_gone(self) -> None:
        raise NotImplementedError

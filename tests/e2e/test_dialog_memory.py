"""A window stays open for days, so a dialog must take its memory with it."""

import asyncio
import gc
import weakref

from textual.app import App

from ccsm_tui.ui.dialogs.confirm import Confirm


def test_what_a_closed_dialog_drew_is_freed():
    async def open_and_close():
        async with App().run_test() as pilot:
            drawings = []
            for _ in range(5):
                await pilot.app.push_screen(Confirm("Stop it?", "stop"))
                await pilot.pause()
                drawings.append(weakref.ref(pilot.app.screen.query_one("#box")._styles_cache))
                await pilot.press("escape")
            gc.collect()
            return [drawing() for drawing in drawings[:-1]]  # Textual holds on to the last screen

    assert asyncio.run(open_and_close()) == [None] * 4

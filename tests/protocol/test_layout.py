from random import Random

import msgspec

from ccsm_tui.protocol.layout import Area, Layout, Leaf, SessionKey


def test_panes_and_dividers_tile_the_window_after_any_changes():
    random, window, layout = Random(0), Area(3, 0, 60, 24), Layout(Leaf())
    for number in range(300):
        layout.focus = random.randrange(len(layout.leaves))
        if random.random() < 0.5 and len(layout.leaves) < 5:
            layout.split(random.random() < 0.5, SessionKey("", number))
            assert layout.focused.session.number == number
        else:
            layout.close(random.choice(layout.leaves))
        layout = msgspec.json.decode(msgspec.json.encode(layout), type=Layout)
        placed = layout.place(window)
        areas = [
            area if isinstance(node, Leaf) else node.divider(area)
            for node, area in placed
            if getattr(node, "side_by_side", True)
        ]
        cells = [(x, y) for a in areas for x in range(a.x, a.x + a.width) for y in range(a.y, a.y + a.height)]
        assert sorted(cells) == [(x, y) for x in range(3, 63) for y in range(24)]

"""The list of sessions: its outline, how that is drawn, and the keys and drags that change it."""

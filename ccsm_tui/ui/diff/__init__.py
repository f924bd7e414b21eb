"""The screen that shows a session's diff."""

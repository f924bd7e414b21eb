"""What the app can do. A module here may have a list `ACTIONS`, and an `install(app)` to run once attached.

All are imported at launch, so they import their dialogs only when they open them.
"""

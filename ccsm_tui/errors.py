class CcsmError(Exception):
    """A failure to show the user: one line that says what happened and what to do next."""

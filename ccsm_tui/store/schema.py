"""The tables of `state.db`. Entry N takes the database from `user_version` N to N + 1."""

MIGRATIONS = [
    """
    CREATE TABLE sessions (idx INTEGER PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE screens (
        idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        columns INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        dump TEXT NOT NULL
    );
    CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
]

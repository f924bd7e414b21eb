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
    CREATE TABLE meters (idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, meters TEXT NOT NULL);
    CREATE TABLE unseen (idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        idx INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        message TEXT NOT NULL
    );
    """,
]

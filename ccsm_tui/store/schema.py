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
    CREATE TABLE agents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        idx INTEGER UNIQUE REFERENCES sessions ON DELETE CASCADE,
        outsider BLOB,
        gone REAL
    );
    CREATE TABLE members (
        channel TEXT NOT NULL,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        PRIMARY KEY (channel, agent)
    );
    CREATE TABLE invitations (
        channel TEXT NOT NULL,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        inviter INTEGER NOT NULL,
        expires REAL NOT NULL,
        PRIMARY KEY (channel, agent)
    );
    CREATE TABLE posts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        channel TEXT NOT NULL,
        sender INTEGER,
        sender_name TEXT NOT NULL,
        target_name TEXT,
        text TEXT NOT NULL,
        kind TEXT NOT NULL,
        depth INTEGER NOT NULL,
        time REAL NOT NULL,
        key TEXT UNIQUE
    );
    CREATE INDEX posts_by_channel ON posts (channel);
    CREATE TABLE receipts (
        post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        state TEXT NOT NULL,
        call TEXT,
        PRIMARY KEY (post, agent)
    ) WITHOUT ROWID;
    CREATE INDEX unread ON receipts (agent, post) WHERE state IN ('queued', 'failed');
    CREATE INDEX paused ON receipts (post) WHERE state = 'paused';
    CREATE INDEX receipts_by_call ON receipts (call) WHERE call IS NOT NULL;
    CREATE TABLE lineage (guid TEXT PRIMARY KEY, parent TEXT NOT NULL, how TEXT NOT NULL, snapshot TEXT);
    CREATE TABLE digests (guid TEXT PRIMARY KEY, digest BLOB NOT NULL);
    CREATE TABLE checkpoints (
        agent INTEGER PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
        guid TEXT,
        checkpoint BLOB NOT NULL
    );
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        guid TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        cwd TEXT NOT NULL,
        project TEXT NOT NULL,
        projects TEXT NOT NULL,
        time REAL NOT NULL,
        text TEXT NOT NULL,
        summary TEXT NOT NULL,
        is_the_users INTEGER NOT NULL
    );
    CREATE INDEX notes_by_project ON notes (project);
    """,
]

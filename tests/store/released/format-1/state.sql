BEGIN TRANSACTION;
CREATE TABLE agents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        idx INTEGER UNIQUE REFERENCES sessions ON DELETE CASCADE,
        outsider BLOB,
        gone REAL
    );
INSERT INTO "agents" VALUES(1,1,NULL,NULL);
CREATE TABLE checkpoints (
        agent INTEGER PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
        guid TEXT,
        checkpoint BLOB NOT NULL
    );
CREATE TABLE digests (guid TEXT PRIMARY KEY, digest BLOB NOT NULL);
INSERT INTO "digests" VALUES('961959bf-d489-4848-95ec-6182a669ff12',X'7B2270617468223A222F484F4D452F2E636C617564652F70726F6A656374732F2D484F4D452D70726F6A656374732D64656D6F2F39363139353962662D643438392D343834382D393565632D3631383261363639666631322E6A736F6E6C222C22706F736974696F6E223A3134372C2266697273745F72657175657374223A226D6F76652074686520696E766F69636573222C226C61746573745F72657175657374223A226D6F76652074686520696E766F69636573222C22726563656E74223A5B5B2275736572222C226D6F76652074686520696E766F69636573225D5D7D');
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('history:homes','[["claude","/HOME/.claude"],["codex","/HOME/.codex"],["copilot","/HOME/.copilot"]]');
INSERT INTO "facts" VALUES('folders','[{"name":"Backend","collapsed":false},{"name":"Unsorted","collapsed":false}]');
INSERT INTO "facts" VALUES('unnoted','[]');
CREATE TABLE invitations (
        channel TEXT NOT NULL,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        inviter INTEGER NOT NULL,
        expires REAL NOT NULL,
        PRIMARY KEY (channel, agent)
    );
CREATE TABLE lineage (guid TEXT PRIMARY KEY, parent TEXT NOT NULL, how TEXT NOT NULL, snapshot TEXT);
CREATE TABLE members (
        channel TEXT NOT NULL,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        PRIMARY KEY (channel, agent)
    );
INSERT INTO "members" VALUES('#team',1);
CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        idx INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        message TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,1,'{"text":"later","sender":"user"}');
INSERT INTO "messages" VALUES(2,1,'{"text":"[#team] user: hello","sender":"channel","posts":[1]}');
CREATE TABLE meters (idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, meters TEXT NOT NULL);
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
INSERT INTO "notes" VALUES(1,'961959bf-d489-4848-95ec-6182a669ff12','claude','/HOME/projects/demo','/HOME/projects/demo','["/HOME/projects/demo"]',1.79906188493295955653e+09,'Request: move the invoices','',0);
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
INSERT INTO "posts" VALUES(1,'#team',NULL,'user',NULL,'hello','message',0,1.79906188509130930902e+09,NULL);
CREATE TABLE receipts (
        post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        state TEXT NOT NULL,
        call TEXT,
        PRIMARY KEY (post, agent)
    ) WITHOUT ROWID;
INSERT INTO "receipts" VALUES(1,1,'queued',NULL);
CREATE TABLE screens (
        idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        columns INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        dump TEXT NOT NULL
    );
INSERT INTO "screens" VALUES(1,120,40,'on 961959bf-d489-4848-95ec-6182a669ff12
move the invoices
heard move the invoices




































[4;1H');
INSERT INTO "screens" VALUES(2,120,40,'






































[1;1H');
CREATE TABLE sessions (idx INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "sessions" VALUES(1,'{"index":1,"name":"api","cli":"claude","kind":"claude","cwd":"/HOME/projects/demo","created":1799061884.6557083,"args":["--model","some-model"],"env":{"LEVEL":"debug"},"guid":"961959bf-d489-4848-95ec-6182a669ff12","has_transcript":true,"run":{"started":1799061884.7217462,"assigned":"961959bf-d489-4848-95ec-6182a669ff12","pid":11415,"own_pid":11415,"named":"961959bf-d489-4848-95ec-6182a669ff12","witness":"sessions/11415.json","witnessed":1799061884.8194675,"settled":true},"inode":2228395,"last_used":1799061884.6557083,"folder":"Backend","position":1.0}');
INSERT INTO "sessions" VALUES(2,'{"index":2,"name":"tool","cli":"mine","kind":"custom","cwd":"/HOME/projects/demo","created":1799061885.1125321,"run":{"started":1799061885.113333,"pid":11437},"inode":2228395,"archived":true,"last_used":1799061885.1125321}');
CREATE TABLE unseen (idx INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE);
CREATE INDEX posts_by_channel ON posts (channel);
CREATE INDEX unread ON receipts (agent, post) WHERE state IN ('queued', 'failed');
CREATE INDEX paused ON receipts (post) WHERE state = 'paused';
CREATE INDEX receipts_by_call ON receipts (call) WHERE call IS NOT NULL;
CREATE INDEX notes_by_project ON notes (project);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('agents',1);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
INSERT INTO "sqlite_sequence" VALUES('messages',2);
INSERT INTO "sqlite_sequence" VALUES('posts',1);
COMMIT;
PRAGMA user_version = 1;

-- dream.db as format 1 has it. This file never changes.
CREATE TABLE records (n INTEGER PRIMARY KEY, project BLOB NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, updated INTEGER NOT NULL, expires INTEGER, tokens INTEGER NOT NULL, id TEXT NOT NULL UNIQUE, identity TEXT);
CREATE INDEX records_by_project ON records (project, updated);
CREATE INDEX records_by_identity ON records (identity) WHERE identity NOTNULL;
CREATE TABLE texts (n INTEGER PRIMARY KEY, folded TEXT NOT NULL, json TEXT NOT NULL);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE TABLE tombstones (id TEXT PRIMARY KEY, deleted INTEGER NOT NULL, revision INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE projects (project BLOB PRIMARY KEY, changes INTEGER NOT NULL DEFAULT 0, attempted INTEGER, changes_then INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
CREATE TABLE plans (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL, running_until INTEGER, json TEXT NOT NULL);
CREATE TABLE messages (session BLOB NOT NULL, seq INTEGER NOT NULL, text TEXT NOT NULL, time INTEGER NOT NULL, ripe INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (session, seq));
CREATE TABLE cursors (session BLOB PRIMARY KEY, seq INTEGER NOT NULL, updated INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE runs (n INTEGER PRIMARY KEY, time INTEGER NOT NULL, purpose TEXT NOT NULL, project BLOB NOT NULL, outcome TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO records VALUES (1, CAST('/home/ada/src/shop' AS BLOB), 'vocabulary', 'active', 1798232663797, NULL, 47, '30c2b486-e2f2-423e-a276-68a335ba9af7', '["/home/ada/src/shop", "vocabulary", "user", "general", "heron"]');
INSERT INTO records VALUES (2, CAST('/home/ada/src/shop' AS BLOB), 'project-fact', 'active', 1798232663842, NULL, 20, 'ba796b28-542f-4031-8019-e82340ba77d6', NULL);
INSERT INTO records VALUES (3, CAST('/home/ada/src/shop' AS BLOB), 'project-fact', 'active', 1798232663849, NULL, 21, '9f6c38ea-3d24-4020-b6e2-3cadb457cd23', NULL);
INSERT INTO records VALUES (4, x'', 'project-fact', 'active', 1798232663863, NULL, 22, '194574c8-d22d-4591-a56e-5f384f1e41d1', NULL);
INSERT INTO texts VALUES (1, 'heron
heron is our billing service.
context-schema:1', '{"id": "30c2b486-e2f2-423e-a276-68a335ba9af7", "revision": 1, "createdAt": 1798232663797, "updatedAt": 1798232663797, "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "status": "active", "source": "memory", "tags": ["context-schema:1"], "exceptions": [], "evidence": [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "Heron is our billing service."}], "kind": "vocabulary", "title": "Heron", "content": "Heron is our billing service.", "context": {"subject": "user", "domain": "general", "key": "Heron", "aliases": [], "observedAt": 1798232663796}}');
INSERT INTO texts VALUES (2, 'egret
about egret.', '{"id": "ba796b28-542f-4031-8019-e82340ba77d6", "revision": 1, "createdAt": 1798232663842, "updatedAt": 1798232663842, "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "status": "active", "source": "user", "tags": [], "exceptions": [], "evidence": [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "said"}], "title": "Egret", "content": "About Egret.", "kind": "project-fact"}');
INSERT INTO texts VALUES (3, '白鹭
about 白鹭.', '{"id": "9f6c38ea-3d24-4020-b6e2-3cadb457cd23", "revision": 1, "createdAt": 1798232663849, "updatedAt": 1798232663849, "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "status": "active", "source": "user", "tags": [], "exceptions": [], "evidence": [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "said"}], "title": "\u767d\u9e6d", "content": "About \u767d\u9e6d.", "kind": "project-fact"}');
INSERT INTO texts VALUES (4, 'everywhere
about everywhere.', '{"id": "194574c8-d22d-4591-a56e-5f384f1e41d1", "revision": 1, "createdAt": 1798232663863, "updatedAt": 1798232663863, "scope": {"kind": "global"}, "status": "active", "source": "user", "tags": [], "exceptions": [], "evidence": [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "said"}], "title": "Everywhere", "content": "About Everywhere.", "kind": "project-fact"}');
INSERT INTO words (rowid, text) VALUES (1, 'Heron
Heron is our billing service.
Heron');
INSERT INTO words (rowid, text) VALUES (2, 'Egret
About Egret.');
INSERT INTO words (rowid, text) VALUES (3, ' 白鹭 鹭 
About  白鹭 鹭 .');
INSERT INTO words (rowid, text) VALUES (4, 'Everywhere
About Everywhere.');
INSERT INTO tombstones VALUES ('70ba6cc0-c929-4340-b349-f36a9bc19bf6', 1798232663869, 1);
INSERT INTO projects VALUES (x'', 1, NULL, 0);
INSERT INTO projects VALUES (CAST('/home/ada/src/shop' AS BLOB), 5, NULL, 0);
INSERT INTO plans VALUES (1, '4b4d52ad-b67d-4785-969d-7d0055442aa0', 'preview', NULL, '{"id": "4b4d52ad-b67d-4785-969d-7d0055442aa0", "revision": 2, "sessionId": "s", "status": "preview", "projectId": "/home/ada/src/shop", "snapshot": [{"id": "194574c8-d22d-4591-a56e-5f384f1e41d1", "revision": 1, "status": "active", "scope": {"kind": "global"}, "kind": "project-fact"}, {"id": "9f6c38ea-3d24-4020-b6e2-3cadb457cd23", "revision": 1, "status": "active", "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "kind": "project-fact"}, {"id": "ba796b28-542f-4031-8019-e82340ba77d6", "revision": 1, "status": "active", "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "kind": "project-fact"}, {"id": "30c2b486-e2f2-423e-a276-68a335ba9af7", "revision": 1, "status": "active", "scope": {"kind": "project", "projectId": "/home/ada/src/shop"}, "kind": "vocabulary", "context": {"subject": "user", "domain": "general", "key": "Heron", "aliases": [], "observedAt": 1798232663796}}], "sourceVersion": "7c83d52a50eccdafbd509089e871d042e270c3c23b2ddb66c4b321c8341081ed", "proposals": [{"title": "Merged", "content": "Both.", "kind": "project-fact", "sourceIds": ["ba796b28-542f-4031-8019-e82340ba77d6", "9f6c38ea-3d24-4020-b6e2-3cadb457cd23"], "exceptions": []}], "createdAt": 1798232663878, "updatedAt": 1798232664025}');
INSERT INTO messages VALUES (CAST('s' AS BLOB), 2, 'Still waiting.', 1798232664029, 1);
INSERT INTO cursors VALUES (CAST('s' AS BLOB), 1, 1798232663797);
INSERT INTO runs VALUES (1, 1798232663812, 'observe', CAST('/home/ada/src/shop' AS BLOB), 'learned', '1');
INSERT INTO runs VALUES (2, 1798232664026, 'dream', CAST('/home/ada/src/shop' AS BLOB), 'proposed', '1');
INSERT INTO state VALUES ('calls', '["2026-12-25", 2]');
INSERT INTO state VALUES ('settings', '{"revision": 2, "stops": 0, "values": {"injectEnabled": true, "dreamIdleEnabled": true, "idleMs": 900000, "maxSessions": 50000, "maxCallsPerDay": 200, "defaultModel": {"provider": "local", "model": "small"}}}');
PRAGMA user_version = 1;

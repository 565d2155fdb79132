-- A database as format 1 has it. This file never changes.
CREATE TABLE projects (path BLOB PRIMARY KEY, seen REAL NOT NULL);
CREATE TABLE hosts (name BLOB PRIMARY KEY, last_call REAL NOT NULL);
CREATE TABLE denials (id INTEGER PRIMARY KEY, time REAL NOT NULL, host BLOB NOT NULL, summary TEXT NOT NULL, path BLOB, exemptible INTEGER NOT NULL);
CREATE TABLE wiring (file BLOB PRIMARY KEY, host TEXT NOT NULL, written REAL NOT NULL, receipt TEXT NOT NULL);
CREATE TABLE sessions (id BLOB PRIMARY KEY, host BLOB NOT NULL, cwd BLOB, parent BLOB, fork_of BLOB, model TEXT, active REAL NOT NULL, turn_ended REAL, marked INTEGER NOT NULL DEFAULT 0);
CREATE INDEX sessions_by_activity ON sessions (active);
CREATE TABLE speakers (session BLOB NOT NULL, host BLOB NOT NULL, why TEXT NOT NULL, kind BLOB NOT NULL, UNIQUE (session, host, why));
CREATE TABLE deliveries (session BLOB PRIMARY KEY, updated REAL NOT NULL, state TEXT NOT NULL);
INSERT INTO projects VALUES (CAST('/old' AS BLOB), 1);
INSERT INTO hosts VALUES (CAST('dsh' AS BLOB), 2);
INSERT INTO denials VALUES (1, 3, CAST('dsh' AS BLOB), 'Too long.', CAST('/old/MEMORY.md' AS BLOB), 1);
INSERT INTO wiring VALUES (CAST('/AGENTS.md' AS BLOB), 'rules', 4, '{"existed": true}');
INSERT INTO sessions VALUES (CAST('one' AS BLOB), CAST('dsh' AS BLOB), CAST('/old' AS BLOB), NULL, NULL, NULL, 5, 6, 1);
INSERT INTO speakers VALUES (CAST('one' AS BLOB), CAST('dsh' AS BLOB), 'bare', CAST('user' AS BLOB));
INSERT INTO deliveries VALUES (CAST('one' AS BLOB), 7, '{"rules": "", "given": {}, "queue": []}');
PRAGMA user_version = 1;

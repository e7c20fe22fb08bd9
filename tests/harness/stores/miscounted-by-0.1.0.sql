-- Two counts by release 0.1.0, of which the first is wrong: that board has 63 solutions.
PRAGMA application_id = 1902928226;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,              -- the recipe, or the file and position
    instance TEXT NOT NULL,
    drawn INTEGER NOT NULL,         -- 1: made from its recipe here, so the key implies the instance
    rank INTEGER NOT NULL,          -- its place in the input that first had it
    file TEXT,
    position INTEGER,
    name TEXT,
    problem TEXT NOT NULL,
    generator TEXT,
    n INTEGER NOT NULL,
    k INTEGER,
    placed INTEGER,
    seed INTEGER,
    sample INTEGER,
    body TEXT NOT NULL,             -- the instance's canonical JSON
    UNIQUE (key, instance)
);
INSERT INTO "entries" VALUES(1,'- #1','e2e29823f0ae8b42',0,0,'-',1,'confined','queens',NULL,12,NULL,NULL,NULL,NULL,'{"blocked":[[3,0],[3,2],[3,3],[3,4],[3,5],[3,6],[3,7],[3,8],[3,10],[7,0],[7,2],[7,3],[7,4],[7,5],[7,6],[7,7],[7,8],[7,10],[9,0],[9,2],[9,3],[9,4],[9,5],[9,6],[9,7],[9,8],[9,10]],"n":12,"problem":"queens"}');
INSERT INTO "entries" VALUES(2,'- #2','5395b9ce5f8913f7',0,1,'-',2,NULL,'queens',NULL,6,NULL,NULL,NULL,NULL,'{"n":6,"problem":"queens"}');
CREATE TABLE invocations (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    setup TEXT NOT NULL             -- JSON: versions and hardware
);
INSERT INTO "invocations" VALUES(1,'2026-12-25T16:56:01+00:00','queenslab compare boards.jsonl --count -s backtrack -o study','{"queenslab": "0.1.0"}');
CREATE TABLE runs (
    entry INTEGER NOT NULL REFERENCES entries,
    solver INTEGER NOT NULL REFERENCES solvers,
    mode TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    invocation INTEGER NOT NULL REFERENCES invocations,
    host TEXT NOT NULL,
    time_limit REAL,
    memory_limit REAL,
    status TEXT NOT NULL,
    count TEXT,                     -- decimal digits, as a count may pass 64 bits
    message TEXT,
    branches INTEGER,
    backtracks INTEGER,
    build_seconds REAL,
    solve_seconds REAL,
    seconds REAL NOT NULL,
    cpu_seconds REAL,
    proved INTEGER NOT NULL,
    solution TEXT,                  -- JSON
    UNIQUE (entry, solver, mode, repeat)
);
INSERT INTO "runs" VALUES(1,1,'count',0,1,'one',10.0,NULL,'unsolvable','0',NULL,10267,10267,5.00546999774087453261e-04,5.70189999962167348712e-04,1.07073699973625480197e-03,1.11215899999994594082e-03,0,NULL);
INSERT INTO "runs" VALUES(2,1,'count',0,1,'one',10.0,NULL,'solvable','4',NULL,94,94,3.84844000109296757727e-04,8.17919999462901614606e-05,4.66636000055586919188e-04,4.97072000000042812928e-04,0,'[2, 5, 1, 4, 0, 3]');
CREATE TABLE solvers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    options TEXT NOT NULL,          -- JSON: every option, defaults too
    version TEXT NOT NULL,
    label TEXT NOT NULL,
    spec TEXT NOT NULL,             -- as -s takes it
    branch_unit TEXT,
    UNIQUE (name, options, version)
);
INSERT INTO "solvers" VALUES(1,'backtrack','{"order": "auto", "restarts": true, "symmetry": true, "threads": 1, "values": "auto"}','queenslab 0.1.0','backtrack','backtrack','placements');
COMMIT;

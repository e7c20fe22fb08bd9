-- A store as format 1 wrote it. Never edit this: every release has to open it.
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
INSERT INTO "entries" VALUES(1,'- #1','86cd5f2f6d7379ee',0,0,'-',1,'nauck-1850','queens',NULL,8,NULL,NULL,NULL,NULL,'{"n":8,"problem":"queens","queens":[[3,3],[4,1]]}');
INSERT INTO "entries" VALUES(2,'random 4 1 0 1','72906d051530bd61',1,2,NULL,NULL,NULL,'queens','random',4,1,1,0,1,'{"n":4,"problem":"queens","queens":[[3,1]]}');
INSERT INTO "entries" VALUES(3,'random 4 1 0 0','d2a777999b4c2adc',1,1,NULL,NULL,NULL,'queens','random',4,1,1,0,0,'{"n":4,"problem":"queens","queens":[[1,0]]}');
CREATE TABLE invocations (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    setup TEXT NOT NULL             -- JSON: versions and hardware
);
INSERT INTO "invocations" VALUES(1,'2026-12-25T14:28:28+00:00','queenslab compare - -n 4 -k 1 --samples 2 --count -s textbook --no-report -o f1','{"queenslab": "0.1.0", "host": "example"}');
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
INSERT INTO "runs" VALUES(1,1,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,52,52,0.000509624000187614,3.75011999494745396077e-04,8.84635999682359397411e-04,9.36503000000005192404e-04,0,'[4, 0, 7, 3, 1, 6, 2, 5]');
INSERT INTO "runs" VALUES(2,1,'count',0,1,'example',10.0,NULL,'solvable','1',NULL,7,7,3.25680000969441607594e-04,1.0782199933601077646e-04,4.33502000305452384054e-04,4.67084000000006493991e-04,0,'[2, 0, 3, 1]');
INSERT INTO "runs" VALUES(3,1,'count',0,1,'example',10.0,NULL,'solvable','1',NULL,5,5,4.74377999125863425433e-04,0.000288891000309377,7.63268999435240402817e-04,8.16629999999984867997e-04,0,'[2, 0, 3, 1]');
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
INSERT INTO "solvers" VALUES(1,'textbook','{}','queenslab 0.1.0','textbook','textbook','placements');
COMMIT;

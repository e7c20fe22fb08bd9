-- A store as format 2 wrote it. Never edit this: every release has to open it.
PRAGMA application_id = 1902928226;
PRAGMA user_version = 2;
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
    n INTEGER,
    k INTEGER,
    placed INTEGER,
    seed INTEGER,
    sample INTEGER,
    body TEXT NOT NULL,             -- the instance's canonical JSON
    params TEXT,                    -- JSON: the parameters other than n and k
    plugins TEXT NOT NULL,          -- the digests of the plugins behind it, joined by +
    UNIQUE (key, instance, plugins)
);
INSERT INTO "entries" VALUES(1,'nauck.jsonl #1','86cd5f2f6d7379ee',0,0,'/studies/nauck.jsonl',1,'nauck-1850','queens',NULL,8,NULL,NULL,NULL,NULL,'{"n":8,"problem":"queens","queens":[[3,3],[4,1]]}',NULL,'');
INSERT INTO "entries" VALUES(2,'random 4 1 0 1','72906d051530bd61',1,2,NULL,NULL,NULL,'queens','random',4,1,1,0,1,'{"n":4,"problem":"queens","queens":[[3,1]]}',NULL,'');
INSERT INTO "entries" VALUES(3,'random 4 1 0 0','d2a777999b4c2adc',1,1,NULL,NULL,NULL,'queens','random',4,1,1,0,0,'{"n":4,"problem":"queens","queens":[[1,0]]}',NULL,'');
CREATE TABLE files (                -- kept to be read, and never run
    digest TEXT NOT NULL,           -- of the plugin that it is, or that imports it
    part INTEGER NOT NULL,          -- 0 for the plugin itself
    path TEXT NOT NULL,             -- where it was last
    text TEXT NOT NULL,
    UNIQUE (digest, part)
);
CREATE TABLE hardware (
    id INTEGER PRIMARY KEY,
    description TEXT NOT NULL UNIQUE
);
INSERT INTO "hardware" VALUES(1,'Example CPU, 2 cores, 8 GB, Linux x86_64');
CREATE TABLE invocations (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    setup TEXT NOT NULL             -- JSON: versions and hardware, and notes on its solvers
);
INSERT INTO "invocations" VALUES(1,'2026-12-25T20:46:47+00:00','queenslab compare nauck.jsonl -n 4 -k 1 --samples 2 --count -s textbook --no-report -o f2','{"queenslab": "0.2.0", "host": "example", "solvers": {"1": {"spec": "textbook", "folder": null, "changed_defaults": []}}, "generators": []}');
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
    solution TEXT, hardware INTEGER REFERENCES hardware, counters TEXT, peak_megabytes REAL,                  -- JSON
    UNIQUE (entry, solver, mode, repeat)
);
INSERT INTO "runs" VALUES(1,1,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,52,52,3.91377000141801545396e-04,2.52398999691649805754e-04,6.4377599983345135115e-04,6.72889000000009840363e-04,0,'[4, 0, 7, 3, 1, 6, 2, 5]',1,NULL,31.5);
INSERT INTO "runs" VALUES(2,1,'count',0,1,'example',10.0,NULL,'solvable','1',NULL,7,7,2.08703000225796131417e-04,6.56389997857331763952e-05,2.74342000011529307812e-04,2.9222899999997720144e-04,0,'[2, 0, 3, 1]',1,NULL,31.5);
INSERT INTO "runs" VALUES(3,1,'count',0,1,'example',10.0,NULL,'solvable','1',NULL,5,5,4.81983000099717173725e-04,0.0006046769999557,1.08666000005541718564e-03,1.166848999999969827e-03,0,'[2, 0, 3, 1]',1,NULL,31.5);
CREATE TABLE solvers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    options TEXT NOT NULL,          -- JSON: every option, defaults too
    version TEXT NOT NULL,
    label TEXT NOT NULL,
    spec TEXT NOT NULL,             -- as -s takes it
    branch_unit TEXT, alias TEXT, complete INTEGER NOT NULL DEFAULT 1, counter_units TEXT,
    UNIQUE (name, options, version)
);
INSERT INTO "solvers" VALUES(1,'textbook','{}','queenslab 0.2.0','textbook','textbook','placements',NULL,1,'{}');
COMMIT;

-- A plugin's study as release 0.3.0 wrote it. Never edit this: every release has to open it.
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
INSERT INTO "entries" VALUES(1,'langford 3 None 0 0','3a2c6d1d4b9b85b6',1,0,NULL,NULL,NULL,'langford','langford',3,NULL,NULL,0,0,'{"n":3,"problem":"langford"}',NULL,'sha256:c26c552c3163');
INSERT INTO "entries" VALUES(2,'langford 4 None 0 0','14ece2db781c42c4',1,1,NULL,NULL,NULL,'langford','langford',4,NULL,NULL,0,0,'{"n":4,"problem":"langford"}',NULL,'sha256:c26c552c3163');
INSERT INTO "entries" VALUES(3,'langford 5 None 0 0','efd7b3dc1817ae39',1,2,NULL,NULL,NULL,'langford','langford',5,NULL,NULL,0,0,'{"n":5,"problem":"langford"}',NULL,'sha256:c26c552c3163');
CREATE TABLE files (                -- kept to be read, and never run
    digest TEXT NOT NULL,           -- of the plugin that it is, or that imports it
    part INTEGER NOT NULL,          -- 0 for the plugin itself
    path TEXT NOT NULL,             -- where it was last
    text TEXT NOT NULL,
    UNIQUE (digest, part)
);
INSERT INTO "files" VALUES('sha256:c26c552c3163',0,'/example/langford.py','"""Try it with: queenslab solve --plugin examples/langford.py -n 7 --count"""

from dataclasses import dataclass

import queenslab


@dataclass(frozen=True)
class Langford(queenslab.Instance):
    """Line up two each of 1..N, so that K numbers stand between the two Ks.

    A solution lists the place of the first 1, of the first 2, and so on.
    """

    problem = "langford"
    n: int

    def build(self, model):
        gaps = [k + 1 for k in range(1, self.n + 1)]
        firsts = [model.variable(range(2 * self.n - gap)) for gap in gaps]
        # Each variable appears twice: as its own place, and as its partner''s.
        model.all_different(firsts + firsts, offsets=[0] * self.n + gaps)

    def picture(self, solution=None):
        row = ["."] * (2 * self.n)
        for k, first in enumerate(solution or [], 1):
            row[first] = row[first + k + 1] = str(k)
        return " ".join(row)


@queenslab.generator
def langford(stream, n: int) -> Langford:
    return Langford(n)
');
CREATE TABLE hardware (
    id INTEGER PRIMARY KEY,
    description TEXT NOT NULL UNIQUE
);
INSERT INTO "hardware" VALUES(1,'AMD EPYC, 2 cores, 24 GB, Linux x86_64');
CREATE TABLE invocations (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    setup TEXT NOT NULL             -- JSON: versions and hardware, and the NOTES
);
INSERT INTO "invocations" VALUES(1,'2026-12-29T15:41:46+00:00','queenslab compare --plugin langford.py --generator langford -n 3,4,5 --samples 1 --count -s textbook -s sat --no-report --jobs 1 -o s','{"queenslab": "0.3.0", "python": "CPython 3.11.7", "system": "Linux x86_64", "cpu": "AMD EPYC", "cores": "2", "memory": "24 GB", "host": "example", "numba": "0.68.1", "numpy": "2.4.6", "ortools": "9.15.6755", "python-constraint2": "2.9.0", "python-sat": "1.9.dev27", "title": null, "stage": {"start": null, "settings": [true, 10.0, null, 1], "plugins": ["../langford.py"], "instances": [{"generator": "langford", "params": {"n": "3..5"}, "samples": 1, "seed": 0}], "searches": false}, "solvers": {"1": {"spec": "textbook", "folder": null, "changed_defaults": []}, "2": {"spec": "sat", "folder": null, "changed_defaults": ["lucky=false (default true)"]}}, "generators": [["langford", "sha256:c26c552c3163", {"title": "", "labels": {}, "free": false, "parameters": ["n"]}]]}');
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
INSERT INTO "runs" VALUES(1,1,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,10,10,2.38086000081239035353e-04,1.44971999816334573552e-04,3.83057999897573608905e-04,4.30145000000006771934e-04,0,'[1, 2, 0]',1,NULL,33.8359375);
INSERT INTO "runs" VALUES(1,2,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,2,1,7.61575999831620720215e-04,2.29539999963890295475e-04,0.000991115999795511,1.04704999999999381898e-03,0,'[2, 0, 1]',1,'{"clauses":37,"propagations":25,"restarts":0,"variables":9}',42.4453125);
INSERT INTO "runs" VALUES(2,2,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,6,5,6.60968000147477141581e-04,1.82100999836620758287e-04,8.43068999984097899869e-04,8.65459999999984574969e-04,0,'[4, 0, 1, 2]',1,'{"clauses":110,"propagations":74,"restarts":0,"variables":18}',42.4453125);
INSERT INTO "runs" VALUES(2,1,'count',0,1,'example',10.0,NULL,'solvable','2',NULL,36,36,1.96066999933464103378e-04,1.72733999988849973306e-04,3.68800999922314076684e-04,4.01201000000003804579e-04,0,'[1, 4, 2, 0]',1,NULL,33.8359375);
INSERT INTO "runs" VALUES(3,1,'count',0,1,'example',10.0,NULL,'unsolvable','0',NULL,140,140,1.66853000109767890535e-04,5.04854999917370150797e-04,0.000671708000027138,7.22742999999997914883e-04,0,NULL,1,NULL,33.8359375);
INSERT INTO "runs" VALUES(3,2,'count',0,1,'example',10.0,NULL,'unsolvable','0',NULL,19,20,8.33309999961784342303e-04,1.94494999959715642035e-04,0.0010278049999215,1.01608300000000095764e-03,0,NULL,1,'{"clauses":249,"propagations":264,"restarts":0,"variables":30}',42.4453125);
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
INSERT INTO "solvers" VALUES(1,'textbook','{}','queenslab 0.3.0','textbook','textbook','placements',NULL,1,'{}');
INSERT INTO "solvers" VALUES(2,'sat','{"command": "", "encoding": "auto", "engine": "auto", "lucky": false, "prove": false, "save": ""}','python-sat 1.9.dev27 (queenslab 0.3.0)','sat','sat','decisions',NULL,1,'{}');
COMMIT;

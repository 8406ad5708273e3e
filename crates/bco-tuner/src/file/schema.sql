-- What is tuned. Each edit adds a row, and the last one holds.
CREATE TABLE definitions (
    revision   INTEGER PRIMARY KEY,
    definition TEXT NOT NULL -- JSON
) STRICT;

-- The ledger.
CREATE TABLE rounds (
    round       INTEGER PRIMARY KEY, -- from 1, and from -1 down if imported
    import      INTEGER,             -- which import it came with, from 1
    replica     TEXT,
    turn        INTEGER NOT NULL,    -- how many rounds its replica had played before
    context     TEXT,                -- JSON, by name
    setting     TEXT NOT NULL,       -- JSON, by knob: the values in force
    asked       TEXT,                -- JSON, by knob: the values asked for, if they were others
    outcome     TEXT NOT NULL,
    loss        REAL,
    undone_loss REAL,
    metrics     TEXT,                -- JSON, by name
    asked_at    INTEGER,             -- milliseconds since 1970
    ended_at    INTEGER,
    CHECK (outcome IN ('waiting', 'measured', 'skipped', 'failed', 'undone')),
    CHECK ((outcome = 'measured') = (loss IS NOT NULL)),
    CHECK (abs(loss) <= 1e100),
    CHECK (abs(round) <= 1 << 54 AND turn BETWEEN 0 AND 1 << 54)
) STRICT;

-- What has been learnt from the rounds. It is a cache: without it they are replayed.
CREATE TABLE snapshot (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    layout   TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    state    BLOB NOT NULL
) STRICT;

-- The CSV file to which each report is also written, if there is one.
CREATE TABLE log (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    path   TEXT NOT NULL,    -- relative to this file's folder
    length INTEGER NOT NULL, -- its size after the last row
    knobs  INTEGER NOT NULL  -- how many knobs its header names
) STRICT;

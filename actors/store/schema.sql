-- Each "-- version" line starts one migration. Add to the end; never edit a released one.

-- version 1
CREATE TABLE runs (
    run_id     TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    url        TEXT NOT NULL,
    objective  TEXT,
    state      TEXT NOT NULL,
    created_at TEXT NOT NULL,
    summary    TEXT NOT NULL,
    folder     TEXT,
    page       TEXT NOT NULL,
    site       TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_page ON runs (page, created_at);
CREATE INDEX runs_by_site ON runs (site, created_at);

-- version 2
-- A site is its host without `www`, or its folder.
CREATE INDEX runs_by_subject ON runs (coalesce(folder, site), kind, created_at);
CREATE INDEX runs_by_kind ON runs (kind, created_at);
CREATE TABLE memory (
    site     TEXT NOT NULL,
    key      TEXT NOT NULL,
    revision INTEGER NOT NULL,
    item     TEXT NOT NULL,
    PRIMARY KEY (site, key, revision)
) STRICT;
-- Reviews from before something was forgotten could repeat it, so they are not recalled.
CREATE TABLE horizons (
    site  TEXT PRIMARY KEY,
    since TEXT NOT NULL
) STRICT;
CREATE TABLE tests (
    test_id   TEXT PRIMARY KEY,
    site      TEXT NOT NULL,
    run_id    TEXT NOT NULL,
    test      TEXT NOT NULL,
    forgotten INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX tests_by_site ON tests (site);
CREATE TABLE results (
    run_id  TEXT PRIMARY KEY,
    test_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    at      TEXT NOT NULL
) STRICT;
CREATE INDEX results_by_test ON results (test_id, at);

-- version 3
-- Worked out from a run's folder when first asked for, and dropped whenever that is written to.
CREATE TABLE accounts (
    run_id  TEXT PRIMARY KEY,
    account TEXT NOT NULL
) STRICT;
-- Today's model calls. They outlive their runs, so that deleting one does not lift the ceiling.
CREATE TABLE charges (
    run_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    day    TEXT NOT NULL,
    charge TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
) STRICT;

-- version 4
-- These are files now (migration.py), so all that remains can be rebuilt.
DROP TABLE memory;
DROP TABLE horizons;
DROP TABLE tests;
DROP TABLE results;
DROP TABLE charges;
ALTER TABLE runs ADD COLUMN series TEXT;

-- The database is only an index: everything in it can be rebuilt from the files beside it.
-- If you change this schema, raise VERSION in database.py and upgrade the released databases there.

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
    site       TEXT NOT NULL,
    series     TEXT
) STRICT;
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_page ON runs (page, created_at);
CREATE INDEX runs_by_site ON runs (site, created_at);
-- A site is identified by its folder, or else by its host without `www`.
CREATE INDEX runs_by_subject ON runs (coalesce(folder, site), kind, created_at);
CREATE INDEX runs_by_kind ON runs (kind, created_at);

-- A cache of each run's usage. A row is computed from the run's folder when it is first needed, and
-- deleted whenever that folder is written to.
CREATE TABLE accounts (
    run_id  TEXT PRIMARY KEY,
    account TEXT NOT NULL
) STRICT;

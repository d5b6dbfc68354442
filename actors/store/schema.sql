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

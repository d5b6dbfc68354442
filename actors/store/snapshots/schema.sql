-- A site's snapshots are a cache: the next scan makes again whatever is lost.
-- If you change this schema, raise READER_VERSION, and files of other versions are replaced.

-- What a page says, compressed. Pages with the same content share a row, and so do runs.
CREATE TABLE documents (
    id      INTEGER PRIMARY KEY,
    hash    TEXT NOT NULL UNIQUE,
    content BLOB NOT NULL,
    used_at REAL NOT NULL
) STRICT;

-- The version of each address that was last read, for conditional requests.
CREATE TABLE pages (
    url      TEXT NOT NULL,
    locale   TEXT NOT NULL,
    version  BLOB NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (url, locale)
) STRICT, WITHOUT ROWID;
CREATE INDEX pages_by_document ON pages (document);

CREATE TABLE passages (
    id        INTEGER PRIMARY KEY,
    document  INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    text_hash INTEGER NOT NULL,
    length    INTEGER NOT NULL
) STRICT;
CREATE INDEX passages_by_document ON passages (document);
CREATE INDEX passages_by_text ON passages (text_hash);

-- The terms are folded and stemmed before they get here, in the same way for every language.
CREATE VIRTUAL TABLE passage_terms USING fts5 (
    terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '.'"
);
CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    DELETE FROM passage_terms WHERE rowid = old.id;
END;

CREATE TABLE embeddings (
    model     TEXT NOT NULL,
    text_hash INTEGER NOT NULL,
    vector    BLOB NOT NULL,
    UNIQUE (text_hash, model)
) STRICT;

-- The latest snapshot from each entry page.
CREATE TABLE snapshots (
    entry   TEXT PRIMARY KEY,
    run_id  TEXT NOT NULL,
    read_at TEXT NOT NULL,
    record  BLOB NOT NULL
) STRICT;

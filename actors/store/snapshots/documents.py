"""Stores a site's pages by their content, and the snapshots that list them."""

import hashlib
import time
import zlib
from collections.abc import Sequence

import apsw
from msgspec import json, msgpack

from evident.actors.store import messages as m
from evident.evidence.capture.urls import page_key
from evident.evidence.errors import OwnFault
from evident.evidence.questions.ranking import list_index_terms
from evident.evidence.snapshot.coverage import is_thorough
from evident.evidence.snapshot.records import PageContent, PageVersion, Passage, SitePage, Snapshot

LOST = "snapshot_lost"
# A document that no snapshot lists may belong to a scan that is still going.
_UNLISTED_SECONDS = 6 * 3600
_COMPRESSION = 4  # zlib's level. It is below the default, because the crawl waits for it.


def lost_error() -> OwnFault:
    return OwnFault(LOST, "The site's snapshot was damaged or deleted.", "scan the site again.")


def hash_text(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def load_known_pages(db: apsw.Connection, request: m.LoadKnownPages) -> dict[str, SitePage]:
    rows = db.execute(
        "SELECT url, version, content FROM pages JOIN documents ON documents.id = document "
        "WHERE locale = ? AND url IN (SELECT value FROM json_each(?))",
        (request.locale, json.encode(request.urls).decode()),
    )
    return {
        url: SitePage(msgpack.decode(version, type=PageVersion), _unpack(content))
        for url, version, content in rows
    }


def load_content(db: apsw.Connection, document: str) -> PageContent:
    if not (content := db.execute("SELECT content FROM documents WHERE hash = ?", (document,)).get):
        raise lost_error()
    return _unpack(content)


def _unpack(content: bytes) -> PageContent:
    return msgpack.decode(zlib.decompress(content), type=PageContent)


def save_page(db: apsw.Connection, page: m.PageToSave, locale: str) -> str:
    """Indexes the page's passages unless the same content is stored, and returns its hash."""
    content = msgpack.encode(page.content)
    digest, now = hashlib.sha256(content).hexdigest()[:32], time.time()
    touch = "UPDATE documents SET used_at = ? WHERE hash = ? RETURNING id"
    if not (document := db.execute(touch, (now, digest)).get):
        packed = zlib.compress(content, _COMPRESSION)
        db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?)", (digest, packed, now))
        document = db.last_insert_rowid()
        _index_passages(db, document, page.content.passages)
    if page.version:
        row = (page.url, locale, msgpack.encode(page.version), document)
        db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?)", row)
    return digest


def _index_passages(db: apsw.Connection, document: int, passages: Sequence[Passage]) -> None:
    """Inserts all rows at once as JSON, because each statement has to wait for the GIL again."""
    texts = (passage.in_context for passage in passages)
    measures = [(hash_text(text), len(text)) for text in texts]
    terms = [" ".join(list_index_terms(passage)) for passage in passages]
    db.execute(
        "INSERT INTO passages SELECT NULL, :document, key, value ->> 0, value ->> 1 "
        "FROM json_each(:measures)",
        {"document": document, "measures": json.encode(measures).decode()},
    )
    db.execute(
        "INSERT INTO passage_terms (rowid, terms) "
        "SELECT :first + key, value FROM json_each(:terms)",
        {"first": db.last_insert_rowid() - len(terms) + 1, "terms": json.encode(terms).decode()},
    )


def list_snapshots(db: apsw.Connection) -> tuple[Snapshot, ...]:
    rows = db.execute("SELECT record FROM snapshots ORDER BY read_at DESC")
    return tuple(msgpack.decode(record, type=Snapshot) for (record,) in rows)


def save_snapshot(db: apsw.Connection, snapshot: Snapshot, *, is_interrupted: bool) -> None:
    """Saves the snapshot, unless its scan was cut short and the stored one has more pages."""
    earlier = (s for s in list_snapshots(db) if page_key(s.entry) == page_key(snapshot.entry))
    has_more = any(each.coverage.read > snapshot.coverage.read for each in earlier)
    if has_more and (is_interrupted or not is_thorough(snapshot.coverage)):
        return
    row = (page_key(snapshot.entry), snapshot.run_id, snapshot.read_at, msgpack.encode(snapshot))
    db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)", row)
    _drop_unlisted(db)


def remove_snapshot(db: apsw.Connection, run_id: str) -> None:
    db.execute("DELETE FROM snapshots WHERE run_id = ?", (run_id,))
    if db.changes():
        _drop_unlisted(db)


def _drop_unlisted(db: apsw.Connection) -> None:
    listed = [page.document for snapshot in list_snapshots(db) for page in snapshot.pages]
    db.execute(
        "DELETE FROM documents WHERE used_at < ? AND hash NOT IN (SELECT value FROM json_each(?))",
        (time.time() - _UNLISTED_SECONDS, json.encode(listed).decode()),
    )
    if db.changes():
        db.execute("DELETE FROM embeddings WHERE text_hash NOT IN (SELECT text_hash FROM passages)")

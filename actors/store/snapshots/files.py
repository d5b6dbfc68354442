"""Opens, serves and removes the file that holds each site's snapshots."""

import hashlib
import os
import threading
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import apsw

from evident.actors.store import errors
from evident.actors.store import messages as m
from evident.actors.store.disk_space import disk_full_error
from evident.actors.store.paths import SNAPSHOTS
from evident.actors.store.snapshots import documents, search
from evident.evidence.errors import OwnFault
from evident.evidence.snapshot.records import READER_VERSION

_SCHEMA = files(__package__).joinpath("schema.sql").read_text()
_DAMAGE = (*errors.DAMAGE_ERRORS, apsw.SQLError, zlib.error)


class SnapshotFiles:
    """Requests for one site take turns, and those for different sites do not."""

    def __init__(self, home: Path) -> None:
        self._folder = home / SNAPSHOTS
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def serve(self, request: m.SnapshotRequest) -> object:
        if isinstance(request, m.ListSnapshots) and not self._find_path(request.site).exists():
            return ()
        try:
            with self._open(request.site) as db:
                return _serve(db, request)
        except OwnFault as fault:
            if fault.code == documents.LOST and isinstance(request, m.LoadKnownPages):
                return {}  # The crawl reads every page again.
            raise

    def remove_run(self, run_id: str, site: str, scanned_sites: Iterable[str]) -> None:
        """Removes the run's snapshot, and all that is kept of any site with no scan left."""
        self.keep_only(scanned_sites)
        if self._find_path(site).exists():
            with suppress(OwnFault), self._open(site) as db:
                documents.remove_snapshot(db, run_id)

    def keep_only(self, sites: Iterable[str]) -> None:
        """Removes the pages, embeddings and snapshots of every other site."""
        kept = {self._find_path(each).name for each in sites}
        for path in self._folder.glob("*.db"):
            if path.name not in kept:
                with self._locks[path.name]:
                    _remove(path)

    @contextmanager
    def _open(self, site: str) -> Iterator[apsw.Connection]:
        """Yields a connection within a transaction. A damaged file is removed."""
        path = self._find_path(site)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with self._locks[path.name]:
            try:
                with closing(_connect(path)) as db, db:
                    yield db
            except _DAMAGE as error:
                _remove(path)
                raise documents.lost_error() from error
            except apsw.FullError as error:
                raise disk_full_error(self._folder, "the site's snapshot cannot grow") from error
            except apsw.Error as error:
                raise OwnFault(
                    "storage_failed",
                    f"{path} could not be used ({error}).",
                    "check its permissions and the disk, or delete it.",
                ) from error

    def _find_path(self, site: str) -> Path:
        return self._folder / f"{hashlib.sha256(os.fsencode(site)).hexdigest()[:24]}.db"


def _connect(path: Path) -> apsw.Connection:
    os.close(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    db = apsw.Connection(str(path))
    if (version := db.pragma("user_version")) not in (0, READER_VERSION):
        db.close()
        _remove(path)
        return _connect(path)
    db.execute("PRAGMA synchronous = off; PRAGMA foreign_keys = on; PRAGMA secure_delete = on")
    if not version:
        with db:
            db.execute(_SCHEMA)
            db.pragma("user_version", READER_VERSION)
    return db


def _remove(path: Path) -> None:
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def _serve(db: apsw.Connection, request: m.SnapshotRequest) -> object:
    match request:
        case m.LoadKnownPages():
            return documents.load_known_pages(db, request)
        case m.SavePages():
            return tuple(documents.save_page(db, page, request.locale) for page in request.pages)
        case m.LoadDocuments():
            return tuple(documents.load_content(db, each) for each in request.documents)
        case m.SaveSnapshot():
            documents.save_snapshot(db, request.snapshot, is_interrupted=request.is_interrupted)
        case m.ListSnapshots():
            return documents.list_snapshots(db)
        case m.ListUnembedded():
            return search.PassageIndex(db, request.pages, request.model).list_unembedded()
        case m.SaveEmbeddings():
            search.save_embeddings(db, request)
        case m.SearchIndex():
            index = search.PassageIndex(db, request.pages, request.model)
            return tuple(map(index.search, request.queries))
    return None

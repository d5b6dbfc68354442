"""Finds the passages of some pages that share a question's words, or lie near its vector."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice

import apsw
from msgspec import json

from evident.actors.store import messages as m
from evident.actors.store.snapshots.documents import hash_text, load_content, lost_error
from evident.evidence.questions.choose_embedded import (
    MOST_WHOLE_PAGES,
    OPENING,
    IndexedPassage,
    choose_embedded,
)
from evident.evidence.questions.ranking import SearchQuery
from evident.evidence.questions.records import Candidate
from evident.evidence.snapshot.records import ListedPage, Passage

_PAGES_FOR_DETAILS = 25
_PLACE = ", ".join(IndexedPassage._fields)


def save_embeddings(db: apsw.Connection, request: m.SaveEmbeddings) -> None:
    rows = [(request.model, hash_text(text), vector) for text, vector in request.vectors.items()]
    db.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?)", rows)


class PassageIndex:
    """Searches the passages of some pages. A repeated text is found only on its first page."""

    def __init__(self, db: apsw.Connection, pages: Sequence[ListedPage], model: str) -> None:
        self._db, self._pages, self._model = db, pages, model
        self._load_content = cache(partial(load_content, db))
        db.execute(
            "CREATE TEMP TABLE listed (document INTEGER PRIMARY KEY, page INTEGER);"
            "INSERT INTO listed SELECT documents.id, min(each.key) FROM json_each(?) AS each "
            "JOIN documents ON hash = each.value GROUP BY documents.id",
            (json.encode([page.document for page in pages]).decode(),),
        )
        if db.changes() < len({page.document for page in pages}):
            raise lost_error()

    def list_unembedded(self) -> tuple[str, ...]:
        missing = (text for text in self._worth_embedding if text not in self._vectors)
        return tuple(self._load_passage(self._worth_embedding[text]).in_context for text in missing)

    def search(self, query: m.IndexQuery) -> m.IndexHits:
        similarity = self._compare_vectors(query.vector) if query.vector and self._vectors else {}
        asked = SearchQuery(query.question, None)
        nearest = sorted(similarity, key=lambda text: -similarity[text])
        found = [
            *nearest[: query.most],
            *self._match(asked.keywords, query.most // 2),
            *self._match(asked.terms, query.most // 4),
            *islice(self._find_statements(asked, nearest), query.most // 3),
        ]
        places = {text: self._find_place(text) for text in found}
        return m.IndexHits(
            tuple(
                Candidate(self._pages[at.page], self._load_passage(at), similarity.get(text, 0))
                for text, at in places.items()
            ),
            {term: self._count_matches(term) for term in asked.terms},
            self._passage_count,
        )

    def _compare_vectors(self, vector: bytes) -> dict[int, float]:
        import numpy as np  # It is slow to import, and only a search by meaning needs it.

        stored = np.frombuffer(b"".join(self._vectors.values()), np.float16)
        cosines = stored.reshape(len(self._vectors), -1) @ np.frombuffer(vector, np.float16).astype(
            np.float32
        )
        return {text: round(c, 4) for text, c in zip(self._vectors, cosines.tolist(), strict=True)}

    def _match(self, terms: Sequence[str], most: int) -> list[int]:
        """Finds passages by keyword. Articles are many and wordy, so their scores are halved."""
        if not terms:
            return []
        rows = self._db.execute(
            "SELECT text_hash, page, rank FROM passage_terms "
            "JOIN passages ON id = passage_terms.rowid JOIN listed USING (document) "
            "WHERE passage_terms MATCH ? ORDER BY rank LIMIT 5000",
            (" OR ".join(f'"{term}"' for term in terms),),
        )
        ranked = sorted(rows, key=lambda row: row[2] / (1 + self._is_article(row[1])))
        return list(islice(dict.fromkeys(text for text, _, _ in ranked), most))

    def _find_statements(self, query: SearchQuery, texts: Iterable[int]) -> Iterator[int]:
        """Finds a detail such as a street address, which has no word in common with a question."""
        for text in texts if query.detail else ():
            place = self._worth_embedding[text]
            is_leading = place.page < _PAGES_FOR_DETAILS and not self._is_article(place.page)
            if is_leading and query.is_stated_in(self._load_passage(place)):
                yield text

    def _count_matches(self, term: str) -> int:
        found = self._db.execute(
            "SELECT count(DISTINCT text_hash) FROM passage_terms "
            "JOIN passages ON id = passage_terms.rowid JOIN listed USING (document) "
            "WHERE passage_terms MATCH ?",
            (f'"{term}"',),
        )
        return int(found.get)

    @cached_property
    def _passage_count(self) -> int:
        query = "SELECT count(DISTINCT text_hash) FROM listed JOIN passages USING (document)"
        return int(self._db.execute(query).get)

    @cached_property
    def _worth_embedding(self) -> dict[int, IndexedPassage]:
        # The rows come as one JSON text, because each would have to wait for the GIL again.
        rows = self._db.execute(
            f"SELECT json_group_array(json_array({_PLACE})) "
            "FROM listed JOIN passages USING (document) WHERE page < ? OR position < ?",
            (MOST_WHOLE_PAGES, OPENING),
        )
        return choose_embedded(json.decode(rows.get, type=list[IndexedPassage]), self._pages)

    @cached_property
    def _vectors(self) -> dict[int, bytes]:
        rows = self._db.execute(
            "SELECT text_hash, vector FROM json_each(?) JOIN embeddings ON text_hash = value "
            "WHERE model = ?",
            (json.encode(list(self._worth_embedding)).decode(), self._model),
        )
        return dict(list(rows))

    def _find_place(self, text: int) -> IndexedPassage:
        first = self._db.execute(
            f"SELECT {_PLACE} FROM passages JOIN listed USING (document) "
            "WHERE text_hash = ? ORDER BY page, position LIMIT 1",
            (text,),
        )
        return IndexedPassage(*first.get)

    def _load_passage(self, place: IndexedPassage) -> Passage:
        return self._load_content(self._pages[place.page].document).passages[place.position]

    def _is_article(self, page: int) -> bool:
        return self._pages[page].kind == "article"

"""The database's format: named steps, applied in order. A released step is never edited."""

MIGRATIONS: dict[str, list[str]] = {
    "runs": [
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            title TEXT NOT NULL,
            parent TEXT REFERENCES runs (id) ON DELETE CASCADE,
            status TEXT NOT NULL,
            created TEXT NOT NULL,
            usage TEXT NOT NULL,
            stops INTEGER NOT NULL DEFAULT 0,
            -- Set once all that the run leaves behind, such as its journal entry, has been written.
            settled INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX unsettled_runs ON runs (kind) WHERE NOT settled",
        """CREATE TABLE events (
            run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            time TEXT NOT NULL,
            type TEXT NOT NULL,
            version INTEGER NOT NULL,
            data TEXT NOT NULL,
            PRIMARY KEY (run, seq)
        )""",
        """CREATE TABLE steps (
            run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
            path TEXT NOT NULL,
            intent TEXT NOT NULL,
            outcome TEXT,
            PRIMARY KEY (run, path)
        )""",
    ],
    "evidence": [
        "CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL)",
        "CREATE TABLE pictures (hash TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
    ],
    "journal index": [
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY,
            path TEXT NOT NULL UNIQUE,
            stamp TEXT NOT NULL,
            listing TEXT NOT NULL
        )""",
        """CREATE VIRTUAL TABLE entry_words
            USING fts5 (title, body, tokenize = 'porter unicode61 remove_diacritics 2')""",
    ],
    "approvals": [
        """CREATE TABLE approvals (
            id TEXT PRIMARY KEY,
            run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
            binding TEXT NOT NULL,
            approval TEXT NOT NULL,
            answer TEXT,
            used INTEGER NOT NULL DEFAULT 0
        )""",
    ],
}

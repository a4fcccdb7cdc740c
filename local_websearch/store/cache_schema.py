"""The cache's tables, version by version."""

from local_websearch.store.database import Migrations

MIGRATIONS: Migrations = (
    (
        """CREATE TABLE pages (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, fetched_at REAL NOT NULL, size INTEGER NOT NULL,
            facts TEXT NOT NULL, content TEXT NOT NULL, left_out TEXT NOT NULL, xml TEXT)""",
        "CREATE INDEX pages_by_age ON pages (fetched_at, size)",
        "CREATE VIRTUAL TABLE page_words USING fts5(title, content, tokenize = 'porter unicode61 remove_diacritics 2')",
        "CREATE TRIGGER pages_deleted AFTER DELETE ON pages BEGIN DELETE FROM page_words WHERE rowid = old.id; END",
        "CREATE TABLE memos (key TEXT PRIMARY KEY, saved_at REAL NOT NULL, value TEXT NOT NULL)",
    ),
    # A page is a body, with a reading for each set of options. Version 1 kept readings alone: each becomes that of a
    # page with no body. Their text stays where it is, so that a full cache is upgraded within one call. The
    # passage index, which replaces page_words, makes its own tables.
    (
        "DROP INDEX pages_by_age",
        "ALTER TABLE pages RENAME TO texts",
        """CREATE TABLE pages (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL,
            fetched_at REAL NOT NULL, size INTEGER NOT NULL, facts TEXT NOT NULL)""",
        "CREATE INDEX pages_by_age ON pages (fetched_at, size)",
        "CREATE INDEX pages_by_url ON pages (url)",
        "CREATE TABLE bodies (page INTEGER PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE readings (
            id INTEGER PRIMARY KEY, page INTEGER NOT NULL, options TEXT NOT NULL, reader TEXT NOT NULL,
            search INTEGER NOT NULL, UNIQUE (page, options))""",
        """INSERT INTO pages SELECT id, key, coalesce(json_extract(facts, '$.url'), ''), fetched_at, size,
            json_remove(facts, '$.anchors') FROM texts WHERE json_valid(facts)""",
        "INSERT INTO readings SELECT id, id, '', '', id IN (SELECT id FROM page_words_docsize) FROM pages",
        "DROP TRIGGER pages_deleted",
        "DROP TABLE page_words",
        "DELETE FROM texts WHERE id NOT IN (SELECT id FROM readings)",
        """CREATE TRIGGER page_deleted AFTER DELETE ON pages BEGIN
            DELETE FROM bodies WHERE page = old.id; DELETE FROM readings WHERE page = old.id; END""",
        "CREATE TRIGGER reading_deleted AFTER DELETE ON readings BEGIN DELETE FROM texts WHERE id = old.id; END",
    ),
)

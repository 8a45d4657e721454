"""The review file's tables."""

# Add entries; never edit one that was released. Paths are bytes, as not every file name is text.
MIGRATIONS = (
    (
        """CREATE TABLE files (
            path BLOB PRIMARY KEY, stamp TEXT NOT NULL, content TEXT NOT NULL, former_content TEXT
        ) WITHOUT ROWID""",
        """CREATE TABLE results (
            judge TEXT NOT NULL, content TEXT NOT NULL, used_day TEXT NOT NULL, record_id INTEGER,
            threshold REAL NOT NULL, score REAL, reason TEXT, peaks TEXT NOT NULL, marks TEXT NOT NULL,
            PRIMARY KEY (judge, content)
        )""",
        "CREATE INDEX results_by_use ON results (used_day)",
        # Rows are only added, and a picture's latest one holds. So no slip, and no undo, loses a label for good.
        """CREATE TABLE labels (
            id INTEGER PRIMARY KEY, time_utc TEXT NOT NULL, content TEXT NOT NULL, path BLOB NOT NULL,
            label TEXT CHECK (label IN ('good', 'bad', 'unsure'))
        )""",
        "CREATE INDEX labels_by_content ON labels (content)",
        "CREATE TABLE last_choice (id INTEGER PRIMARY KEY CHECK (id = 1), paths TEXT NOT NULL, recipe BLOB)",
    ),
)

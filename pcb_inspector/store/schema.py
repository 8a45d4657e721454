"""The log's tables. docs/formats.md explains the columns."""

_SCHEMA_1 = (
    """CREATE TABLE inspections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time_utc TEXT NOT NULL,
        mode TEXT NOT NULL CHECK (mode IN ('production', 'offline', 'demo')),
        source TEXT NOT NULL,
        working_folder TEXT NOT NULL,
        recipe TEXT,
        recipe_folder TEXT,
        revision INTEGER,
        golden TEXT,
        threshold REAL NOT NULL,
        score REAL,
        verdict TEXT NOT NULL CHECK (verdict IN ('OK', 'NG', 'ERROR')),
        reason TEXT,
        elapsed_ms REAL NOT NULL
    )""",
    "CREATE INDEX inspections_by_time ON inspections (time_utc)",
    """CREATE TABLE calls (
        inspection_id INTEGER NOT NULL REFERENCES inspections (id),
        number INTEGER NOT NULL,
        kind TEXT NOT NULL,
        score REAL NOT NULL,
        x0 INTEGER NOT NULL, y0 INTEGER NOT NULL, x1 INTEGER NOT NULL, y1 INTEGER NOT NULL,
        golden_x0 INTEGER NOT NULL, golden_y0 INTEGER NOT NULL,
        golden_x1 INTEGER NOT NULL, golden_y1 INTEGER NOT NULL,
        length_px REAL NOT NULL, width_px REAL NOT NULL, area_px REAL NOT NULL,
        length_mm REAL, width_mm REAL, area_mm2 REAL,
        PRIMARY KEY (inspection_id, number)
    ) WITHOUT ROWID""",
)

_ADDED_TO_INSPECTIONS = (
    "serial TEXT COLLATE NOCASE",
    "attempt INTEGER NOT NULL DEFAULT 1",
    "judged_before INTEGER NOT NULL DEFAULT 0",
    "lot TEXT COLLATE NOCASE",
    "operator TEXT COLLATE NOCASE",
    "model TEXT",
    "file_key TEXT",
    "frame_width INTEGER",
    "frame_height INTEGER",
    "golden_width INTEGER",
    "golden_height INTEGER",
    "to_frame TEXT",
    "uncopied_digest TEXT",
    "human_verdict TEXT CHECK (human_verdict IN ('OK', 'NG'))",
    "verified_by TEXT",
    "verified_utc TEXT",
)

# The tally that a row of `inspections` belongs to: its quarter of an hour, since every time zone is a multiple of that.
_TALLY = """substr({0}.time_utc, 1, 14) || printf('%02d', substr({0}.time_utc, 15, 2) / 15 * 15) || ':00.000+00:00',
    {0}.mode, {0}.verdict, ifnull({0}.recipe, ''), ifnull({0}.lot, ''), ifnull({0}.operator, '')"""

_SCHEMA_2 = (
    *(f"ALTER TABLE inspections ADD COLUMN {column}" for column in _ADDED_TO_INSPECTIONS),
    "ALTER TABLE calls ADD COLUMN is_real INTEGER",
    "ALTER TABLE calls ADD COLUMN corrected_kind TEXT",
    # It holds all that a filter asks about, so that any mix of conditions is at worst one pass over one index.
    "DROP INDEX inspections_by_time",
    """CREATE INDEX inspections_by_time
        ON inspections (time_utc, id, verdict, mode, human_verdict, recipe, lot, operator, serial)""",
    # The same for the few boards that have calls or a human verdict.
    """CREATE INDEX inspections_of_note
        ON inspections (time_utc, id, verdict, mode, human_verdict, recipe, lot, operator, serial)
        WHERE verdict = 'NG' OR human_verdict IS NOT NULL""",
    "CREATE INDEX inspections_by_serial ON inspections (serial) WHERE serial IS NOT NULL",
    "CREATE INDEX inspections_by_file_key ON inspections (file_key) WHERE file_key IS NOT NULL",
    "CREATE TABLE outbox (inspection_id INTEGER PRIMARY KEY REFERENCES inspections (id))",
    """CREATE TABLE lots (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        operator TEXT NOT NULL,
        recipe_folder TEXT,
        source TEXT,
        opened_utc TEXT NOT NULL,
        closed_utc TEXT
    )""",
    """CREATE TABLE verifications (
        id INTEGER PRIMARY KEY,
        inspection_id INTEGER NOT NULL REFERENCES inspections (id),
        time_utc TEXT NOT NULL,
        who TEXT NOT NULL,
        action TEXT NOT NULL CHECK (action IN ('real', 'false', 'missed', 'undo')),
        number INTEGER,
        kind TEXT,
        undoes INTEGER REFERENCES verifications (id),
        x0 INTEGER, y0 INTEGER, x1 INTEGER, y1 INTEGER,
        golden_x0 INTEGER, golden_y0 INTEGER, golden_x1 INTEGER, golden_y1 INTEGER
    )""",
    "CREATE INDEX verifications_by_inspection ON verifications (inspection_id)",
    "CREATE INDEX verifications_of_misses ON verifications (inspection_id) WHERE action = 'missed'",
    """CREATE VIEW missed_defects AS
        SELECT * FROM verifications AS miss WHERE action = 'missed' AND NOT EXISTS (
            SELECT 1 FROM verifications WHERE inspection_id = miss.inspection_id AND undoes = miss.id
        )""",
    "CREATE TABLE goldens (digest TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
    """CREATE TABLE evidence (
        inspection_id INTEGER PRIMARY KEY REFERENCES inspections (id),
        bytes INTEGER NOT NULL,
        production INTEGER NOT NULL,
        worth INTEGER NOT NULL,
        golden TEXT REFERENCES goldens (digest)
    )""",
    "CREATE INDEX evidence_by_worth ON evidence (production, worth, inspection_id, bytes)",
    "CREATE INDEX evidence_by_golden ON evidence (golden, production, worth)",
    "CREATE TABLE about (identity TEXT NOT NULL, evidence_bytes INTEGER NOT NULL)",
    "INSERT INTO about VALUES (lower(hex(randomblob(8))), 0)",
    """CREATE TRIGGER evidence_added AFTER INSERT ON evidence BEGIN
        UPDATE about SET evidence_bytes = evidence_bytes + new.bytes;
    END""",
    """CREATE TRIGGER evidence_removed AFTER DELETE ON evidence BEGIN
        UPDATE about SET evidence_bytes = evidence_bytes - old.bytes;
        DELETE FROM goldens WHERE digest = old.golden AND NOT EXISTS (SELECT 1 FROM evidence WHERE golden = old.golden);
    END""",
    """CREATE TRIGGER golden_added AFTER INSERT ON goldens BEGIN
        UPDATE about SET evidence_bytes = evidence_bytes + length(new.jpeg);
    END""",
    """CREATE TRIGGER golden_removed AFTER DELETE ON goldens BEGIN
        UPDATE about SET evidence_bytes = evidence_bytes - length(old.jpeg);
    END""",
    # Running sums, so that a chart of a million records reads only some thousand rows.
    """CREATE TABLE tallies (
        time_utc TEXT, mode TEXT, verdict TEXT, recipe TEXT, lot TEXT COLLATE NOCASE, operator TEXT COLLATE NOCASE,
        boards INTEGER, firsts INTEGER, human_ok INTEGER, human_ng INTEGER,
        score_sum REAL, score_max REAL, threshold_sum REAL, elapsed_sum REAL,
        PRIMARY KEY (time_utc, mode, verdict, recipe, lot, operator)
    ) WITHOUT ROWID""",
    "CREATE INDEX tallies_by_lot ON tallies (lot)",  # the window recounts its lot after every board
    f"""INSERT INTO tallies
        SELECT {_TALLY.format("inspections")},
            count(*), count(*), 0, 0, sum(score), max(score), sum(threshold), sum(elapsed_ms)
        FROM inspections GROUP BY 1, 2, 3, 4""",
    f"""CREATE TRIGGER tally_board AFTER INSERT ON inspections BEGIN
        INSERT INTO tallies VALUES (
            {_TALLY.format("new")}, 1, NOT new.judged_before, 0, 0, new.score, new.score, new.threshold, new.elapsed_ms
        ) ON CONFLICT (time_utc, mode, verdict, recipe, lot, operator) DO UPDATE SET
            boards = boards + 1, firsts = firsts + excluded.firsts,
            score_sum = score_sum + new.score, score_max = max(score_max, new.score),
            threshold_sum = threshold_sum + new.threshold, elapsed_sum = elapsed_sum + new.elapsed_ms;
    END""",
    f"""CREATE TRIGGER tally_human_verdict AFTER UPDATE OF human_verdict ON inspections BEGIN
        UPDATE tallies SET
            human_ok = human_ok + (new.human_verdict IS 'OK') - (old.human_verdict IS 'OK'),
            human_ng = human_ng + (new.human_verdict IS 'NG') - (old.human_verdict IS 'NG')
        WHERE (time_utc, mode, verdict, recipe, lot, operator) = ({_TALLY.format("new")});
    END""",
)

# Entry n takes the schema from version n to n + 1. Add entries; never edit one that was released.
MIGRATIONS = (_SCHEMA_1, _SCHEMA_2)
SCHEMA_VERSION = len(MIGRATIONS)

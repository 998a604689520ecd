"""Holds the migrations. A released one is never edited: a change is a new one at the end."""

_VERSION_1 = """
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- the sender's identity for it, which drops repeats
    lane TEXT NOT NULL,                 -- the items of one lane are handled in order
    payload TEXT NOT NULL,
    at REAL NOT NULL,
    turn INTEGER,                       -- set once begun, so that a restart carries on from there
    stopped INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'waiting'      -- waiting, done, failed
);
CREATE INDEX inbox_waiting ON inbox (lane, id) WHERE status = 'waiting';

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    payload TEXT NOT NULL,
    persona TEXT,
    tag TEXT,                           -- names the message for a later edit
    is_edit INTEGER NOT NULL DEFAULT 0,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'waiting'      -- held, waiting, failed; a delivered row is deleted
);
CREATE INDEX outbox_waiting ON outbox (chat, id) WHERE status = 'waiting';

CREATE TABLE sent (
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    outbox INTEGER NOT NULL,
    persona TEXT,
    tag TEXT,
    PRIMARY KEY (chat, message)
);
CREATE INDEX sent_tagged ON sent (tag) WHERE tag IS NOT NULL;

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    persona TEXT NOT NULL,
    background INTEGER NOT NULL,        -- a heartbeat's or a job's
    job TEXT NOT NULL DEFAULT '',
    shared INTEGER NOT NULL,            -- may enter the stream
    status TEXT NOT NULL DEFAULT 'open',        -- open, closing, closed
    last_at REAL NOT NULL,
    news_at REAL NOT NULL DEFAULT 0,    -- it has been shown the stream entries written until then
    first_step INTEGER NOT NULL DEFAULT 0,      -- earlier steps are folded into the summary
    summary TEXT NOT NULL DEFAULT '',
    log_size INTEGER NOT NULL DEFAULT 0,
    has_read_untrusted INTEGER NOT NULL DEFAULT 0,
    close_failures INTEGER NOT NULL DEFAULT 0,
    close_after REAL NOT NULL DEFAULT 0
);
CREATE INDEX conversations_live ON conversations (chat) WHERE status != 'closed';

CREATE TABLE snapshots (                -- the read set, as it was taken
    conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    payload TEXT NOT NULL
);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    payload TEXT NOT NULL,
    said TEXT NOT NULL DEFAULT ''       -- the person's own words in it
);
CREATE INDEX steps_in_order ON steps (conversation, id);

CREATE TABLE unlogged (                 -- text on its way into a conversation's log file
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    text TEXT NOT NULL
);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    model_calls INTEGER NOT NULL DEFAULT 0,
    nudges INTEGER NOT NULL DEFAULT 0,
    files INTEGER NOT NULL DEFAULT 0,   -- changed so far
    downloaded INTEGER NOT NULL DEFAULT 0,
    footnotes TEXT NOT NULL DEFAULT '', -- Rada's own words, to stand under the answer
    wary INTEGER NOT NULL DEFAULT 0,    -- anything above `read` asks from here on
    spoke INTEGER NOT NULL DEFAULT 0,
    running TEXT                        -- a call that has started and has no result yet
);
CREATE INDEX turns_of ON turns (conversation);

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    chat TEXT NOT NULL,
    call TEXT NOT NULL,
    fingerprint TEXT NOT NULL,          -- of the action, and of what it would touch
    card TEXT NOT NULL,
    details TEXT NOT NULL,              -- those too long for the card
    always TEXT NOT NULL,               -- the grant that Always would store
    at REAL NOT NULL,
    until REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending'      -- pending, approved, denied, expired, settled
);
CREATE INDEX approvals_of ON approvals (turn);

CREATE TABLE grants (id TEXT PRIMARY KEY, payload TEXT NOT NULL UNIQUE);

CREATE TABLE audit (
    at TEXT NOT NULL,
    persona TEXT NOT NULL,
    conversation TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    turn INTEGER NOT NULL,
    at REAL NOT NULL,
    is_approved INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'reserved',     -- attempted; then verified, failed or uncertain
    url TEXT NOT NULL DEFAULT ''
);
CREATE INDEX ledger_by_key ON ledger (key, id);

CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    persona TEXT NOT NULL,
    text TEXT NOT NULL,
    due REAL NOT NULL,
    cron TEXT NOT NULL
);

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    persona TEXT NOT NULL,
    at REAL NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    is_untrusted INTEGER NOT NULL,
    is_seen INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE offers (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE commits (                  -- changes that git has yet to record
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL,
    path TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL
);

CREATE TABLE usage (
    at REAL NOT NULL,
    day TEXT NOT NULL,
    persona TEXT NOT NULL,
    cause TEXT NOT NULL,                -- chat, closing, heartbeat, job
    model TEXT NOT NULL,
    input INTEGER NOT NULL,             -- with the cached ones
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL
);
CREATE INDEX usage_by_day ON usage (day);

CREATE TABLE notes (                    -- small facts that must survive a restart
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
"""

_VERSION_2 = """
ALTER TABLE usage ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
"""

_VERSION_3 = """
ALTER TABLE outbox ADD COLUMN thread TEXT NOT NULL DEFAULT '';  -- where its question was asked
-- A begun item that waits for its model has the status `deferred`.
CREATE INDEX inbox_deferred ON inbox (lane) WHERE status = 'deferred';
-- Notes are JSON or plain text, and an owner is named with their channel.
UPDATE notes SET value = '["' || replace(value, ' ', '", "') || '"]'
    WHERE key IN ('pairing', 'topics') AND value != '';
UPDATE notes SET value = 'telegram:' || value WHERE key = 'last_owner';
"""

_VERSION_4 = """
-- The notes of a conversation go with it, when it is pruned or erased.
CREATE TRIGGER notes_of_conversation AFTER DELETE ON conversations BEGIN
    DELETE FROM notes WHERE key IN (
        'sent-links:' || old.id, 'follows-links:' || old.id, 'question:' || old.id,
        'entry:' || old.id
    );
END;
CREATE TABLE logged_in_git (            -- entries that an `--abort` of the person's may take back
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    text TEXT NOT NULL
);
ALTER TABLE steps ADD COLUMN message TEXT NOT NULL DEFAULT '';  -- the key of its first version
ALTER TABLE steps ADD COLUMN sent_at REAL NOT NULL DEFAULT 0;
CREATE INDEX steps_by_message ON steps (message);
-- Who may see a message's lines, and whether a stranger's text may be in it, should it be quoted.
ALTER TABLE outbox ADD COLUMN stamp TEXT NOT NULL DEFAULT '';
ALTER TABLE sent ADD COLUMN stamp TEXT NOT NULL DEFAULT '';
-- What a chat shows while its channel can still delete it, so that an erasure can find it.
CREATE TABLE shown (
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    source TEXT NOT NULL,               -- the key of the person's message that it is, or answers
    text TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (chat, message)
);
ALTER TABLE outbox ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN deletes TEXT NOT NULL DEFAULT '';  -- a message, and none is sent
ALTER TABLE sent ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE sent ADD COLUMN at REAL NOT NULL DEFAULT 0;
-- The rows wait in a note until their feature moves them to its file.
INSERT INTO notes SELECT 'table:reminders:' || id, json_object(
    'id', id, 'chat', chat, 'persona', persona, 'text', text, 'due', due, 'cron', cron
) FROM reminders;
DROP TABLE reminders;
-- Reasoning that is a bare JSON string becomes an object, as a chat completion has it.
UPDATE steps SET payload = json_set(
    payload, '$.reasoning', '{"reasoning_content": ' || json_extract(payload, '$.reasoning') || '}'
) WHERE json_valid(payload) AND json_extract(payload, '$.reasoning') LIKE '"%';
-- A button that opens a folder to all advisors has a flag for that, beside its key.
UPDATE offers SET payload = json_set(
    payload, '$.is_for_all', json('true'),
    '$.key', CASE json_extract(payload, '$.key') WHEN 'all' THEN 'read' ELSE 'write' END
) WHERE kind = 'remedy' AND json_valid(payload) AND json_extract(payload, '$.key') LIKE '%all';
-- An approval from before a restore has the status `held`, and so has an item of the inbox.
"""

MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4)

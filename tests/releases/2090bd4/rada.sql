BEGIN TRANSACTION;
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
INSERT INTO "approvals" VALUES('5ZJbSmwx1dAymFlM',1,'telegram:1001','{"kind": "assistant", "text": "", "calls": [{"id": "call_1", "name": "forget", "arguments": "{\"topic\": \"Loan\"}", "extra": ""}], "reasoning": "", "origin": ""}','74cf6c84ce378fa5eddb89c52fac2a5430ebd946fdb58e7808a1b55fb0d16daa','{"speaker": "Finance", "text": "**May I forget `Loan`?**\n\nAsking because its risk is *write*, above `confirm_above: read`.", "buttons": [], "outcome": "", "quiet": false, "file": "", "as_file": ""}','','',1.7983513149501609802e+09,1.79843771495016098026e+09,'pending');
INSERT INTO "approvals" VALUES('QIvXmerUPpXSGhZw',2,'telegram:1001','{"kind": "assistant", "text": "", "calls": [{"id": "call_2", "name": "delete_files", "arguments": "{\"paths\": [\"artifacts/old.md\"]}", "extra": ""}], "reasoning": "", "origin": ""}','042b74002a62f6653a7c6844ba35e739aa82ed371ada68dd5d231541c3e52ce5','{"speaker": "Coach", "text": "**May I delete 1 file?**\n\n- `artifacts/old.md`\n\nAsking because its risk is *destructive*, above `confirm_above: write`. Always would allow `delete_files` on `artifacts` from now on.", "buttons": [], "outcome": "", "quiet": false, "file": "", "as_file": ""}','','["coach", "delete_files", ["@HOME@/workspaces/coach/artifacts"], ""]',1.79835131504566502575e+09,1.79843771504566502569e+09,'settled');
CREATE TABLE audit (
    at TEXT NOT NULL,
    persona TEXT NOT NULL,
    conversation TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL
);
INSERT INTO "audit" VALUES('2026-12-27T07:01:54+01:00','finance','2026-12-27T07-01-54','forget','{"topic": "Loan"}','ask','its risk is *write*, above `confirm_above: read`');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','delete_files','{"paths": ["artifacts/old.md"]}','ask','its risk is *destructive*, above `confirm_above: write`');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','delete_files','{"paths": ["artifacts/old.md"]}','always','telegram:1001');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','delete_files','{"paths": ["artifacts/old.md"]}','allow','the person''s tap');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','move_files','{"paths": ["artifacts/a.md", "artifacts/b.md"], "to": "artifacts/done"}','allow','within the boundaries');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','remember','{"topic": "Knee", "text": "The left knee hurts", "quote": "my left knee hurts"}','allow','within the boundaries');
INSERT INTO "audit" VALUES('2026-12-27T07:01:55+01:00','coach','2026-12-27T07-01-55','remind','{"text": "Stretch", "when": "20m"}','allow','within the boundaries');
CREATE TABLE commits (                  -- changes that git has yet to record
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL,
    path TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL
);
INSERT INTO "commits" VALUES(1,'Change files in 2026-12-27T07-01-55','','','');
INSERT INTO "commits" VALUES(2,'Change files in 2026-12-27T07-01-55','','','');
INSERT INTO "commits" VALUES(3,'Remember a fact from 2026-12-27T07-01-55','state/pages/coach.md','','## Board
- **Knee**: The left knee hurts. "my left knee hurts" (2026-12-27, [[2026-12-27T07-01-55]])

## Details

## Story
');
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
INSERT INTO "conversations" VALUES('2026-12-27T07-01-54','telegram:1001','finance',0,'',1,'closing',1.79835131494247603411e+09,1.79835131405798602098e+09,0,'',122,0,0,0.0);
INSERT INTO "conversations" VALUES('2026-12-27T07-01-55','telegram:1001','coach',0,'',1,'open',1.79835131543498301506e+09,1798351315.01614,0,'',1034,0,0,0.0);
CREATE TABLE grants (id TEXT PRIMARY KEY, payload TEXT NOT NULL UNIQUE);
INSERT INTO "grants" VALUES('b2jqmBGU-OGBsIyB','["coach", "delete_files", ["@HOME@/workspaces/coach/artifacts"], ""]');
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
INSERT INTO "inbox" VALUES(1,'7000000001:1001:1:0','telegram:1001','',1.79835131405078291894e+09,1,0,'done');
INSERT INTO "inbox" VALUES(2,'7000000001:1001:3:0','telegram:1001','',1798351314.05181,NULL,0,'done');
INSERT INTO "inbox" VALUES(3,'7000000001:1001:6:0','telegram:1001','',1.79835131500828909875e+09,2,0,'done');
INSERT INTO "inbox" VALUES(4,'7000000001:1001:8:0','telegram:1001','',1798351315.01086,NULL,0,'done');
INSERT INTO "inbox" VALUES(5,'7000000001:tap:11','telegram:1001','',1.79835131507630610462e+09,2,0,'done');
INSERT INTO "inbox" VALUES(6,'7000000001:1001:13:0','telegram:1001','',1.79835131518694090846e+09,3,0,'done');
INSERT INTO "inbox" VALUES(7,'7000000001:1001:15:0','telegram:1001','',1.79835131518840789796e+09,NULL,0,'done');
INSERT INTO "inbox" VALUES(8,'7000000001:1001:19:0','telegram:1001','',1.79835131527304697041e+09,4,0,'done');
INSERT INTO "inbox" VALUES(9,'7000000001:1001:21:0','telegram:1001','',1.79835131527551198007e+09,NULL,0,'done');
INSERT INTO "inbox" VALUES(10,'7000000001:1001:25:0','telegram:1001','',1.79835131535940599438e+09,5,0,'done');
INSERT INTO "inbox" VALUES(11,'7000000001:1001:27:0','telegram:1001','',1.79835131536057591435e+09,NULL,0,'done');
INSERT INTO "inbox" VALUES(12,'7000000001:1001:31:0','telegram:1001','',1.79835131542267394064e+09,6,0,'done');
CREATE TABLE ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    turn INTEGER NOT NULL,
    at REAL NOT NULL,
    is_approved INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'reserved',     -- attempted; then verified, failed or uncertain
    url TEXT NOT NULL DEFAULT ''
);
CREATE TABLE notes (                    -- small facts that must survive a restart
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "notes" VALUES('correction:openai:test-model','1.0');
INSERT INTO "notes" VALUES('edition','1');
INSERT INTO "notes" VALUES('last_heard','7000000001:1001:31:0');
INSERT INTO "notes" VALUES('last_owner','1001');
INSERT INTO "notes" VALUES('met','1');
INSERT INTO "notes" VALUES('persona:telegram:1001','coach');
INSERT INTO "notes" VALUES('skills:started','yes');
INSERT INTO "notes" VALUES('stamp:state/pages/coach.md','2244891:123:1798351315305601637');
INSERT INTO "notes" VALUES('stamp:state/pages/finance.md','2244890:33:1798351313069333608');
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
INSERT INTO "offers" VALUES('dhF8AjP8H2Znusuo','telegram:1001','unmove','{"moves": [["@HOME@/workspaces/coach/artifacts/a.md", "@HOME@/workspaces/coach/artifacts/done/a.md"], ["@HOME@/workspaces/coach/artifacts/b.md", "@HOME@/workspaces/coach/artifacts/done/b.md"]], "message": "{\"speaker\": \"Coach\", \"text\": \"**I will move 2 files:**\\n\\n- `artifacts/a.md` \\u2192 `artifacts/done/a.md`\\n- `artifacts/b.md` \\u2192 `artifacts/done/b.md`\", \"buttons\": [], \"outcome\": \"\", \"quiet\": true, \"file\": \"\", \"as_file\": \"\"}", "tag": "01179c7cebe84c63"}',1.79835131522190690036e+09);
INSERT INTO "offers" VALUES('2e_i33gl4DH7m00O','telegram:1001','undo','{"change": "put", "path": "state/pages/coach.md", "rows": [["board", "- **Knee**: The left knee hurts. \"my left knee hurts\" (2026-12-27, [[2026-12-27T07-01-55]])"]], "source": "2026-12-27T07-01-55", "message": "{\"speaker\": \"Coach\", \"text\": \"Remembered: Knee: The left knee hurts\", \"buttons\": [], \"outcome\": \"\", \"quiet\": true, \"file\": \"\", \"as_file\": \"\"}"}',1.79835131530849599837e+09);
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
INSERT INTO "outbox" VALUES(17,'telegram:1001','{"speaker": "Coach", "text": "Rest it for two days.", "buttons": [], "outcome": "", "quiet": false, "file": "", "as_file": ""}','coach',NULL,0,0,'waiting');
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    persona TEXT NOT NULL,
    text TEXT NOT NULL,
    due REAL NOT NULL,
    cron TEXT NOT NULL
);
INSERT INTO "reminders" VALUES(1,'telegram:1001','coach','Stretch',1798352515.3832,'');
CREATE TABLE sent (
    chat TEXT NOT NULL,
    message TEXT NOT NULL,
    outbox INTEGER NOT NULL,
    persona TEXT,
    tag TEXT,
    PRIMARY KEY (chat, message)
);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:4',1,'finance','5ZJbSmwx1dAymFlM');
INSERT INTO "sent" VALUES('telegram:1001','7000000001:5',2,NULL,NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:9',3,'coach','QIvXmerUPpXSGhZw');
INSERT INTO "sent" VALUES('telegram:1001','7000000001:10',4,NULL,NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:12',6,'coach',NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:16',7,'coach','01179c7cebe84c63');
INSERT INTO "sent" VALUES('telegram:1001','7000000001:17',9,'coach',NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:18',10,NULL,NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:22',11,'coach','2e_i33gl4DH7m00O');
INSERT INTO "sent" VALUES('telegram:1001','7000000001:23',12,'coach',NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:24',13,NULL,NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:28',14,'coach',NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:29',15,'coach',NULL);
INSERT INTO "sent" VALUES('telegram:1001','7000000001:30',16,NULL,NULL);
CREATE TABLE snapshots (                -- the read set, as it was taken
    conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    payload TEXT NOT NULL
);
INSERT INTO "snapshots" VALUES('2026-12-27T07-01-54','{"key": [1, 30000, 32768, true], "since": "", "parts": [{"name": "SOUL.md", "text": "", "over": 0, "file": ""}, {"name": "MEMORY.md", "text": "", "over": 0, "file": ""}, {"name": "profile", "text": "", "over": 0, "file": ""}, {"name": "board", "text": "# Your board\n- **Loan**: 5,000 left.", "over": 0, "file": ""}, {"name": "stream", "text": "", "over": 0, "file": ""}]}');
INSERT INTO "snapshots" VALUES('2026-12-27T07-01-55','{"key": [1, 30000, 32768, true], "since": "", "parts": [{"name": "SOUL.md", "text": "", "over": 0, "file": ""}, {"name": "MEMORY.md", "text": "", "over": 0, "file": ""}, {"name": "profile", "text": "", "over": 0, "file": ""}, {"name": "board", "text": "", "over": 0, "file": ""}, {"name": "stream", "text": "# Recent conversations with the advisors, newest first\n## 2026-12-27T07-01-54 · finance\nThe person said: \"Forget the loan\"", "over": 0, "file": ""}]}');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    payload TEXT NOT NULL,
    said TEXT NOT NULL DEFAULT ''       -- the person's own words in it
);
INSERT INTO "steps" VALUES(1,'2026-12-27T07-01-54','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.\nYou know nothing about this person yet. Once you have answered, interview them briefly, one question a message: their name, where they live, their work and household, and what they want help with. Keep each answer with `remember`, in the profile. They may skip any.</context>\nForget the loan", "pictures": []}','Forget the loan');
INSERT INTO "steps" VALUES(2,'2026-12-27T07-01-54','{"kind": "assistant", "text": "", "calls": [{"id": "call_1", "name": "forget", "arguments": "{\"topic\": \"Loan\"}", "extra": ""}], "reasoning": "", "origin": "http://127.0.0.1:33823/v1 test-model"}','');
INSERT INTO "steps" VALUES(3,'2026-12-27T07-01-55','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.</context>\nDelete old.md", "pictures": []}','Delete old.md');
INSERT INTO "steps" VALUES(4,'2026-12-27T07-01-55','{"kind": "assistant", "text": "", "calls": [{"id": "call_2", "name": "delete_files", "arguments": "{\"paths\": [\"artifacts/old.md\"]}", "extra": ""}], "reasoning": "", "origin": "http://127.0.0.1:33823/v1 test-model"}','');
INSERT INTO "steps" VALUES(5,'2026-12-27T07-01-55','{"kind": "result", "call": "call_2", "text": "Deleted artifacts/old.md.", "is_error": false}','');
INSERT INTO "steps" VALUES(6,'2026-12-27T07-01-55','{"kind": "assistant", "text": "Fine.", "calls": [], "reasoning": "", "origin": ""}','');
INSERT INTO "steps" VALUES(7,'2026-12-27T07-01-55','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.</context>\nPut a and b away", "pictures": []}','Put a and b away');
INSERT INTO "steps" VALUES(8,'2026-12-27T07-01-55','{"kind": "assistant", "text": "", "calls": [{"id": "call_3", "name": "move_files", "arguments": "{\"paths\": [\"artifacts/a.md\", \"artifacts/b.md\"], \"to\": \"artifacts/done\"}", "extra": ""}], "reasoning": "", "origin": "http://127.0.0.1:33823/v1 test-model"}','');
INSERT INTO "steps" VALUES(9,'2026-12-27T07-01-55','{"kind": "result", "call": "call_3", "text": "Moved artifacts/a.md, artifacts/b.md.", "is_error": false}','');
INSERT INTO "steps" VALUES(10,'2026-12-27T07-01-55','{"kind": "assistant", "text": "Fine.", "calls": [], "reasoning": "", "origin": ""}','');
INSERT INTO "steps" VALUES(11,'2026-12-27T07-01-55','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.</context>\nSince Monday my left knee hurts", "pictures": []}','Since Monday my left knee hurts');
INSERT INTO "steps" VALUES(12,'2026-12-27T07-01-55','{"kind": "assistant", "text": "", "calls": [{"id": "call_4", "name": "remember", "arguments": "{\"topic\": \"Knee\", \"text\": \"The left knee hurts\", \"quote\": \"my left knee hurts\"}", "extra": ""}], "reasoning": "", "origin": "http://127.0.0.1:33823/v1 test-model"}','');
INSERT INTO "steps" VALUES(13,'2026-12-27T07-01-55','{"kind": "result", "call": "call_4", "text": "Remembered.", "is_error": false}','');
INSERT INTO "steps" VALUES(14,'2026-12-27T07-01-55','{"kind": "assistant", "text": "Fine.", "calls": [], "reasoning": "", "origin": ""}','');
INSERT INTO "steps" VALUES(15,'2026-12-27T07-01-55','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.</context>\nRemind me to stretch", "pictures": []}','Remind me to stretch');
INSERT INTO "steps" VALUES(16,'2026-12-27T07-01-55','{"kind": "assistant", "text": "", "calls": [{"id": "call_5", "name": "remind", "arguments": "{\"text\": \"Stretch\", \"when\": \"20m\"}", "extra": ""}], "reasoning": "", "origin": "http://127.0.0.1:33823/v1 test-model"}','');
INSERT INTO "steps" VALUES(17,'2026-12-27T07-01-55','{"kind": "result", "call": "call_5", "text": "Set for Sunday 2026-12-27 07:21 (Europe/Prague).", "is_error": false}','');
INSERT INTO "steps" VALUES(18,'2026-12-27T07-01-55','{"kind": "assistant", "text": "Fine.", "calls": [], "reasoning": "", "origin": ""}','');
INSERT INTO "steps" VALUES(19,'2026-12-27T07-01-55','{"kind": "user", "text": "<context>Sent Sunday 2026-12-27 07:01 Europe/Prague.</context>\nWhat should I do?", "pictures": []}','What should I do?');
INSERT INTO "steps" VALUES(20,'2026-12-27T07-01-55','{"kind": "assistant", "text": "Rest it for two days.", "calls": [], "reasoning": "", "origin": ""}','');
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
INSERT INTO "turns" VALUES(1,'2026-12-27T07-01-54',1,0,0,0,'',0,0,NULL);
INSERT INTO "turns" VALUES(2,'2026-12-27T07-01-55',2,0,1,0,'',0,1,NULL);
INSERT INTO "turns" VALUES(3,'2026-12-27T07-01-55',2,0,2,0,'',0,1,NULL);
INSERT INTO "turns" VALUES(4,'2026-12-27T07-01-55',2,0,0,0,'',0,1,NULL);
INSERT INTO "turns" VALUES(5,'2026-12-27T07-01-55',2,0,0,0,'',0,1,NULL);
INSERT INTO "turns" VALUES(6,'2026-12-27T07-01-55',1,0,0,0,'',0,1,NULL);
CREATE TABLE unlogged (                 -- text on its way into a conversation's log file
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    text TEXT NOT NULL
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
, conversation TEXT NOT NULL DEFAULT '');
INSERT INTO "usage" VALUES(1.79835131494032096858e+09,'2026-12-27','finance','chat','test-model',685,20,7,NULL,'2026-12-27T07-01-54');
INSERT INTO "usage" VALUES(1798351315.03347,'2026-12-27','coach','chat','test-model',1062,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131513716101644e+09,'2026-12-27','coach','chat','test-model',1128,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131520517611499e+09,'2026-12-27','coach','chat','test-model',1167,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131524033188825e+09,'2026-12-27','coach','chat','test-model',1248,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131529640698429e+09,'2026-12-27','coach','chat','test-model',1290,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1798351315.32183,'2026-12-27','coach','chat','test-model',1366,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131537724590301e+09,'2026-12-27','coach','chat','test-model',1406,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131539780807494e+09,'2026-12-27','coach','chat','test-model',1479,20,7,NULL,'2026-12-27T07-01-55');
INSERT INTO "usage" VALUES(1.79835131543398594857e+09,'2026-12-27','coach','chat','test-model',1518,20,7,NULL,'2026-12-27T07-01-55');
CREATE INDEX inbox_waiting ON inbox (lane, id) WHERE status = 'waiting';
CREATE INDEX outbox_waiting ON outbox (chat, id) WHERE status = 'waiting';
CREATE INDEX sent_tagged ON sent (tag) WHERE tag IS NOT NULL;
CREATE INDEX conversations_live ON conversations (chat) WHERE status != 'closed';
CREATE INDEX steps_in_order ON steps (conversation, id);
CREATE INDEX turns_of ON turns (conversation);
CREATE INDEX approvals_of ON approvals (turn);
CREATE INDEX ledger_by_key ON ledger (key, id);
CREATE INDEX usage_by_day ON usage (day);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('inbox',12);
INSERT INTO "sqlite_sequence" VALUES('unlogged',20);
INSERT INTO "sqlite_sequence" VALUES('steps',20);
INSERT INTO "sqlite_sequence" VALUES('turns',6);
INSERT INTO "sqlite_sequence" VALUES('outbox',17);
INSERT INTO "sqlite_sequence" VALUES('commits',3);
INSERT INTO "sqlite_sequence" VALUES('reminders',1);
COMMIT;
PRAGMA user_version=2;

-- The front: what callers and schedules have asked. Each is posted in its chat, and that post then enters the inbox as a message.
CREATE TABLE requests (
    seq          INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    sender       TEXT NOT NULL,
    key          TEXT NOT NULL,    -- the caller's own name for it, if it gave one
    digest       TEXT NOT NULL,    -- of what was asked under that key
    schedule     INTEGER NOT NULL, -- 0 for a caller's
    created      INTEGER NOT NULL,
    message      TEXT NOT NULL,    -- JSON; emptied once the inbox has it
    input        TEXT NOT NULL,    -- its key in the inbox; empty until it is posted
    conversation TEXT NOT NULL,
    outcome      TEXT NOT NULL,    -- empty until it has ended
    answer       TEXT NOT NULL,
    notice       TEXT NOT NULL     -- JSON: what the thread was told of an outcome other than an answer
) STRICT;
CREATE UNIQUE INDEX requests_by_key ON requests (sender, key) WHERE key != '';
CREATE INDEX requests_by_input ON requests (input);
CREATE INDEX requests_open ON requests (sender) WHERE outcome = '';
CREATE INDEX requests_by_age ON requests (created);

-- The front: what /schedule has set up.
CREATE TABLE schedules (
    id       INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so that an old card cannot act on another schedule
    maker    TEXT NOT NULL,
    chat     TEXT NOT NULL,
    direct   INTEGER NOT NULL,
    root     TEXT NOT NULL,    -- the thread in which it runs, if any
    rule     TEXT NOT NULL,    -- as package schedule writes it
    words    TEXT NOT NULL,    -- the rule as its maker wrote it
    prompt   TEXT NOT NULL,
    state    TEXT NOT NULL,    -- active or paused
    due      INTEGER NOT NULL, -- the time of its next run
    last_run TEXT NOT NULL     -- a request's id, or empty
) STRICT;

-- The front: what the links of /web may read. A link's token is not kept.
CREATE TABLE web_links (
    digest       TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    expires      INTEGER NOT NULL
) STRICT;

-- 1 if /adopt opened the conversation.
ALTER TABLE bindings ADD COLUMN adopted INTEGER NOT NULL DEFAULT 0;
UPDATE bindings SET adopted = 1 WHERE conversation IN (SELECT id FROM conversations WHERE adopted);

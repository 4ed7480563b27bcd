-- A database of format 3, with what format-2.sql holds.
CREATE TABLE guests (
    id TEXT PRIMARY KEY
) STRICT;
INSERT INTO guests VALUES('ou_guest');
CREATE TABLE places (
    chat      TEXT NOT NULL,
    thread    TEXT NOT NULL,
    direct    INTEGER NOT NULL,
    watermark INTEGER NOT NULL,
    active    INTEGER NOT NULL,
    PRIMARY KEY (chat, thread)
) STRICT;
INSERT INTO places VALUES('oc_1','omt_1',1,1798232599982,1798232599982);
CREATE TABLE recalls (
    id      TEXT PRIMARY KEY,
    created INTEGER NOT NULL
) STRICT;
INSERT INTO recalls VALUES('om_3',1798200180005);
CREATE TABLE inbox (
    seq          INTEGER PRIMARY KEY,
    key          TEXT NOT NULL UNIQUE,
    message_id   TEXT NOT NULL,
    sender       TEXT NOT NULL,
    root         TEXT NOT NULL,
    created      INTEGER NOT NULL,
    state        TEXT NOT NULL, -- unrouted, sent, fetching or settled
    outcome      TEXT NOT NULL,
    conversation TEXT NOT NULL, -- empty unless it was sent to one
    reacted      INTEGER NOT NULL,
    plain        INTEGER NOT NULL, -- 1 if its text is never a command
    quote        TEXT NOT NULL,
    pick         TEXT NOT NULL,
    target       TEXT NOT NULL, -- JSON
    message      TEXT NOT NULL  -- JSON
) STRICT;
INSERT INTO inbox VALUES(1,'om_2','om_2','ou_1','om_1',1798200120005,'sent','','c1',1,0,'om_1','{"pane":{"server":"/home/dev/state/tmux.sock","id":"%3"},"pid":4242,"started":"boot/77","config_dir":"/home/dev/.claude"}','{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"}','{"id":"om_2","chat":"oc_1","direct":true,"sender":"ou_1","created":"2026-12-25T20:02:00.005+08:00","root":"om_1","parent":"om_1","thread":"omt_1","text":"hi","mentions_bot":true,"mentions":[{"id":"ou_2","name":"Bo"}],"attachments":[{"message":"om_2","key":"k","name":"a.png","image":true}],"unreadable":["sticker"],"forwarded":true}');
INSERT INTO inbox VALUES(2,'om_1','om_1','','',1798200000005,'settled','answered','c1',0,1,'','','{}','{"id":"","chat":"","sender":"","created":"0001-01-01T00:00:00Z","text":""}');
CREATE TABLE bindings (
    conversation TEXT PRIMARY KEY,
    chat         TEXT NOT NULL,
    root         TEXT NOT NULL, -- empty for a direct chat's own conversation
    ending       TEXT NOT NULL, -- empty while it is open; else closed or never_opened
    ended        INTEGER NOT NULL
) STRICT;
INSERT INTO bindings VALUES('c1','oc_1','om_1','',0);
CREATE TABLE cards (
    id           TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    state        TEXT NOT NULL, -- open or closed
    created      INTEGER NOT NULL,
    need         TEXT NOT NULL,
    for_user     TEXT NOT NULL,
    post_topic   TEXT NOT NULL,
    post_kind    TEXT NOT NULL,
    target       TEXT NOT NULL, -- JSON
    reply        TEXT NOT NULL, -- JSON
    offer_input  TEXT NOT NULL, -- empty unless the card offers to send this input anew
    offer        TEXT NOT NULL, -- JSON
    quote        TEXT NOT NULL, -- of that input
    message      TEXT NOT NULL  -- JSON; of that input
) STRICT;
INSERT INTO cards VALUES('card1','c1','closed',1798200180005,'approver','ou_1','card1','card','{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"}','{"blocks":[{"phrase":{"say":"thinking"}}]}','','null','om_1','{"id":"","chat":"","sender":"","created":"0001-01-01T00:00:00Z","text":""}');
CREATE TABLE outbox (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: the reader goes on from the last it saw
    conversation TEXT NOT NULL,
    topic        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    seed         TEXT NOT NULL, -- random; every uuid of the post derives from it
    stored       INTEGER NOT NULL,
    op           TEXT NOT NULL,
    of_kind      TEXT NOT NULL,
    target       TEXT NOT NULL, -- JSON
    reply        TEXT NOT NULL, -- JSON; emptied once the post is finished
    finished     INTEGER NOT NULL DEFAULT 0,
    problem      TEXT NOT NULL DEFAULT '', -- why it is parked or, once finished, why it did not arrive
    -- How far it has come, as store.Progress explains.
    part         INTEGER NOT NULL DEFAULT 0,
    refusals     INTEGER NOT NULL DEFAULT 0,
    form         INTEGER NOT NULL DEFAULT 0,
    masked       INTEGER NOT NULL DEFAULT 0,
    detour       TEXT NOT NULL DEFAULT '{}', -- JSON
    loss         TEXT NOT NULL DEFAULT '',
    thread       TEXT NOT NULL DEFAULT '',
    card         TEXT NOT NULL DEFAULT '',
    marked       TEXT NOT NULL DEFAULT '',
    reaction     TEXT NOT NULL DEFAULT '',
    UNIQUE (conversation, topic, kind)
) STRICT;
INSERT INTO outbox VALUES(1,'c1','card1','card','53JI6L2MUNISAIIZAA4VTN2HUK',1798232599982,'send','','{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"}','{"title":{"say":"working","args":[{"span":60000000000}]},"tone":"ask","blocks":[{"markdown":"It''s **4**. 你好"},{"code":"ls","language":"bash"},{"phrase":{"say":"chose","args":[{"person":"ou_1"},{"phrase":{"say":"verbatim","args":[{"text":"x"}]}},{"time":"2026-12-25T20:01:00.005+08:00"}]}}],"fields":[{"name":"pick0","label":{"say":"reason"},"options":["a"],"multi":true}],"buttons":[{"label":{"say":"allow"},"tone":"good","card":"card1","choice":"allow"}],"file":{"path":"/home/dev/state/spool/a","name":"a.png","image":true}}',0,'',1,1,1,1,'{"chat":"oc_1"}','refused','omt_1','om_9','om_2','r1');
CREATE TABLE sent_messages (
    post     INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message  TEXT NOT NULL,
    PRIMARY KEY (post, position)
) STRICT, WITHOUT ROWID;
INSERT INTO sent_messages VALUES(1,0,'om_9');
CREATE TABLE downlink (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    payload      TEXT NOT NULL -- JSON
) STRICT;
CREATE TABLE applied_updates (
    key     TEXT PRIMARY KEY,
    applied INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE history_start (
    at INTEGER NOT NULL
) STRICT;
INSERT INTO history_start VALUES(0);
CREATE TABLE conversations (
    id            TEXT PRIMARY KEY,
    home_chat     TEXT NOT NULL,
    home_direct   INTEGER NOT NULL,
    home_reply_to TEXT NOT NULL,
    home_root     TEXT NOT NULL,
    adopted       INTEGER NOT NULL,
    model         TEXT NOT NULL,
    chosen_dir    TEXT NOT NULL,
    workdir       TEXT NOT NULL,
    ordered_dir   TEXT NOT NULL,
    active        INTEGER NOT NULL,
    closed        INTEGER NOT NULL,
    phase         TEXT NOT NULL,
    limit_phase   TEXT NOT NULL, -- empty unless a usage limit is in force
    limit_kind    TEXT NOT NULL,
    limit_hit     INTEGER NOT NULL,
    limit_resets  INTEGER NOT NULL,
    limit_resumes INTEGER NOT NULL,
    limit_target  TEXT NOT NULL, -- JSON
    session       TEXT NOT NULL,
    process       TEXT NOT NULL, -- empty while it has none
    checkpoint    TEXT NOT NULL  -- only the agent can read it
) STRICT;
INSERT INTO conversations VALUES('c1','oc_1',1,'om_1','om_1',1,'opus','/home/dev/code','/home/dev/code','',1798200180005,0,'in_use','announced','weekly',1798200060005,1798254000005,1,'{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"}','s1','4242@boot/77','{"adopted":true,"terminal":{"pane":{"server":"/home/dev/state/tmux.sock","id":"%3"},"pid":4242,"started":"boot/77","config_dir":"/home/dev/.claude"},"trust":{"sessions":["s1"],"named":"s1","hooked":"s1","tracks":true,"moved":"2026-12-25T20:01:00.005+08:00"},"leftover":"[lark:aaaaaa] x ","cursor":{"session":"s1","path":"/home/dev/.claude/projects/p/s1.jsonl","offset":900,"history":"2026-12-25T20:00:00.005+08:00","last_read":"2026-12-25T20:02:00.005+08:00","confirmed":"2026-12-25T20:02:00.005+08:00","shared":500},"ready":true,"requests":[{"caller":{"pid":4242,"started":"boot/77"},"asked":"2026-12-25T20:03:00.005+08:00"}]}');
CREATE TABLE inputs (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    key          TEXT NOT NULL,
    created      INTEGER NOT NULL,
    tag          TEXT NOT NULL,
    stage        TEXT NOT NULL,
    outcome      TEXT NOT NULL,
    told_hold    TEXT NOT NULL,
    wording      TEXT NOT NULL, -- emptied once it can no longer run
    given        INTEGER NOT NULL,
    content      TEXT NOT NULL, -- JSON
    UNIQUE (conversation, key)
) STRICT;
INSERT INTO inputs VALUES(1,'c1','om_2',1798200120005,'k3f9x2','submitting','','draft','[lark:k3f9x2] hi ',1798200180005,'{"key":"om_2","conversation":"c1","created":"2026-12-25T20:02:00.005+08:00","to":{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"},"kind":"command","command":{"verb":"cd","args":"app"},"from":{"user":"ou_1","owner":true},"text":"hi","has_extras":false}');
INSERT INTO inputs VALUES(2,'c1','om_1',1798200000005,'','settled','answered','','',0,'{"key":"om_1","conversation":"c1","created":"2026-12-25T20:00:00.005+08:00","to":null,"kind":"prompt","command":null,"from":{"user":"","owner":null},"text":"","has_extras":false}');
INSERT INTO inputs VALUES(3,'c1','card1',1798506353000,'5e3891','stored','','','',0,'{"key":"card1","conversation":"c1","kind":"click","click":{"by":"ou_1","chat":"oc_1","message":"om_9","card":"card1","choice":"deny","fields":{"reason":["no"]}},"to":{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"},"created":"2026-12-29T01:05:53Z","from":{"user":"ou_1","owner":false}}');
CREATE TABLE live_cards (
    conversation TEXT NOT NULL,
    purpose      TEXT NOT NULL, -- question, progress, hold or continue
    subject      TEXT NOT NULL, -- the question's id, the turn's id or the hold's reason
    phase        TEXT NOT NULL,
    started      INTEGER NOT NULL,
    shown        INTEGER NOT NULL,
    card         TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO live_cards VALUES('c1','question','hook/4242@boot/77','asked',1798200120005,1798200180005,'{"id":"card1","to":{"chat":"oc_1","direct":true,"reply_to":"om_1","root":"om_1"},"reply":{"blocks":[{"phrase":{"say":"thinking"}}]},"need":"approver","post":{"conversation":"c1","topic":"card1","kind":"card"}}');
CREATE TABLE grants (
    conversation TEXT NOT NULL,
    directory    TEXT NOT NULL,
    action       TEXT NOT NULL,
    PRIMARY KEY (conversation, directory, action)
) STRICT, WITHOUT ROWID;
INSERT INTO grants VALUES('c1','/home/dev/code','ab12');
CREATE TABLE left_sessions (
    session      TEXT NOT NULL,
    conversation TEXT NOT NULL,
    left_at      INTEGER NOT NULL,
    PRIMARY KEY (session, conversation)
) STRICT, WITHOUT ROWID;
CREATE TABLE uplink (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    payload      TEXT NOT NULL -- JSON
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('outbox',1);
CREATE INDEX inbox_open ON inbox (state, created, seq) WHERE state != 'settled';
CREATE INDEX inbox_open_by_message ON inbox (message_id) WHERE state != 'settled';
CREATE INDEX inbox_by_conversation ON inbox (conversation, outcome, created);
CREATE INDEX bindings_by_place ON bindings (chat, root);
CREATE UNIQUE INDEX one_open_binding_per_place ON bindings (chat, root) WHERE ending = '';
CREATE INDEX cards_by_conversation ON cards (conversation);
CREATE INDEX cards_by_offer ON cards (offer_input) WHERE offer_input != '';
CREATE INDEX outbox_by_finish ON outbox (finished);
CREATE INDEX outbox_failed ON outbox (finished) WHERE problem != '';
CREATE INDEX conversations_by_process ON conversations (process);
CREATE UNIQUE INDEX one_conversation_per_session ON conversations (session) WHERE closed = 0 AND session != '';
CREATE INDEX inputs_open ON inputs (conversation, created, seq) WHERE stage != 'settled';
CREATE INDEX inputs_late ON inputs (conversation, created, seq) WHERE stage = 'settled' AND wording != '';
CREATE INDEX inputs_by_tag ON inputs (conversation, tag);
CREATE INDEX live_cards_by_conversation ON live_cards (conversation);
PRAGMA user_version = 3;

-- Format 3 gives the front and the host tables of their own. No query joins the two.
-- Times are Unix milliseconds, and 0 means none. A column marked JSON holds a type of package chat.

ALTER TABLE conversations RENAME TO format2_conversations;
ALTER TABLE inbox RENAME TO format2_inbox;
ALTER TABLE cards RENAME TO format2_cards;
ALTER TABLE outbox RENAME TO format2_outbox;
DROP INDEX conversations_by_place;
DROP INDEX conversations_by_pid;
DROP INDEX conversations_running;
DROP INDEX one_conversation_per_place;
DROP INDEX one_conversation_per_session;
DROP INDEX inbox_unsettled;
DROP INDEX inbox_by_conversation;
DROP INDEX inbox_by_tag;
DROP INDEX cards_by_conversation;
DROP INDEX outbox_by_finish;
DROP INDEX outbox_failed;

---------------------------------------------------------------------------------------------------
-- The front. It also has the tables recalls, places and guests.

-- What people have sent, and the messages that they have sent anew by a click.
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
CREATE INDEX inbox_open ON inbox (state, created, seq) WHERE state != 'settled';
CREATE INDEX inbox_open_by_message ON inbox (message_id) WHERE state != 'settled';
CREATE INDEX inbox_by_conversation ON inbox (conversation, outcome, created);

-- Which thread or direct chat belongs to which conversation.
CREATE TABLE bindings (
    conversation TEXT PRIMARY KEY,
    chat         TEXT NOT NULL,
    root         TEXT NOT NULL, -- empty for a direct chat's own conversation
    ending       TEXT NOT NULL, -- empty while it is open; else closed or never_opened
    ended        INTEGER NOT NULL
) STRICT;
CREATE INDEX bindings_by_place ON bindings (chat, root);
CREATE UNIQUE INDEX one_open_binding_per_place ON bindings (chat, root) WHERE ending = '';

-- What the front needs to check a click.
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
CREATE INDEX cards_by_conversation ON cards (conversation);
CREATE INDEX cards_by_offer ON cards (offer_input) WHERE offer_input != '';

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
CREATE INDEX outbox_by_finish ON outbox (finished);
CREATE INDEX outbox_failed ON outbox (finished) WHERE problem != '';

-- The Lark messages that each post has made, in order.
CREATE TABLE sent_messages (
    post     INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message  TEXT NOT NULL,
    PRIMARY KEY (post, position)
) STRICT, WITHOUT ROWID;

-- Inputs that their host has not committed yet.
CREATE TABLE downlink (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    payload      TEXT NOT NULL -- JSON
) STRICT;

-- The keys of the updates that the front has applied.
CREATE TABLE applied_updates (
    key     TEXT PRIMARY KEY,
    applied INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Its one row says since when this database has kept track of messages. Catch-up goes no further back.
CREATE TABLE history_start (
    at INTEGER NOT NULL
) STRICT;

---------------------------------------------------------------------------------------------------
-- The host.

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
CREATE INDEX conversations_by_process ON conversations (process);
CREATE UNIQUE INDEX one_conversation_per_session ON conversations (session) WHERE closed = 0 AND session != '';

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
CREATE INDEX inputs_open ON inputs (conversation, created, seq) WHERE stage != 'settled';
CREATE INDEX inputs_late ON inputs (conversation, created, seq) WHERE stage = 'settled' AND wording != '';
CREATE INDEX inputs_by_tag ON inputs (conversation, tag);

-- The cards that a conversation keeps up to date.
CREATE TABLE live_cards (
    conversation TEXT NOT NULL,
    purpose      TEXT NOT NULL, -- question, progress, hold or continue
    subject      TEXT NOT NULL, -- the question's id, the turn's id or the hold's reason
    phase        TEXT NOT NULL,
    started      INTEGER NOT NULL,
    shown        INTEGER NOT NULL,
    card         TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX live_cards_by_conversation ON live_cards (conversation);

CREATE TABLE grants (
    conversation TEXT NOT NULL,
    directory    TEXT NOT NULL,
    action       TEXT NOT NULL,
    PRIMARY KEY (conversation, directory, action)
) STRICT, WITHOUT ROWID;

-- When a conversation last left each session. What was written to it until then is that conversation's.
CREATE TABLE left_sessions (
    session      TEXT NOT NULL,
    conversation TEXT NOT NULL,
    left_at      INTEGER NOT NULL,
    PRIMARY KEY (session, conversation)
) STRICT, WITHOUT ROWID;

-- Updates that the front has not committed yet.
CREATE TABLE uplink (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    payload      TEXT NOT NULL -- JSON
) STRICT;

---------------------------------------------------------------------------------------------------
-- The rest carries over the rows of format 2, which kept most of each row in one JSON document.
-- A document that is not JSON is copied as it is, so that it stops only its own conversation.

CREATE TEMP VIEW old_conversations AS
SELECT rowid AS position, id, chat, root, session, pid, closed, doc AS raw, json_valid(doc) AS readable,
    iif(json_valid(doc), doc, '{}') AS doc
FROM format2_conversations;

CREATE TEMP VIEW old_inbox AS
SELECT seq, id, conversation, sender, root, created, state, outcome, tag, doc AS raw, json_valid(doc) AS readable,
    iif(json_valid(doc), doc, '{}') AS doc
FROM format2_inbox;

CREATE TEMP VIEW old_cards AS
SELECT rowid AS position, id, conversation, watched, created, iif(json_valid(click), click, 'null') AS click, doc,
    doc ->> 'kind' AS kind,
    -- The Send button of a form now says which fields it requires.
    iif(doc ->> '$.reply.buttons[0].choice' = 'submit',
        json_set(doc -> 'reply', '$.buttons[0].requires', json((
            SELECT json_group_array(json_array(replace(value ->> 'name', 'own', 'pick'), value ->> 'name'))
            FROM json_each(doc, '$.reply.fields') WHERE value ->> 'name' LIKE 'own%'))),
        coalesce(doc -> 'reply', '{}')) AS reply
FROM format2_cards WHERE json_valid(doc);

INSERT INTO history_start
SELECT iif(EXISTS (SELECT 1 FROM places), 0, CAST(unixepoch('now', 'subsec') * 1000 AS INTEGER));

INSERT INTO bindings
SELECT id, chat, root, iif(closed = 0, '', 'closed'), closed FROM old_conversations;

INSERT INTO inbox
SELECT seq, id, coalesce(nullif(doc ->> '$.message.id', ''), id), sender, root, created,
    CASE WHEN state = 'settled' THEN 'settled' WHEN conversation = '' THEN 'unrouted' ELSE 'sent' END,
    outcome, conversation,
    coalesce(doc ->> 'reacted', 0),
    conversation != '' AND doc -> 'command' IS NULL,
    coalesce(doc ->> 'quote', ''), coalesce(doc -> 'pick', ''), coalesce(doc -> 'to', '{}'),
    iif(readable, coalesce(doc -> 'message', '{}'), raw)
FROM old_inbox;

INSERT INTO cards
SELECT card.id, card.conversation,
    CASE
        WHEN card.click != 'null' OR card.doc -> 'done' IS NOT NULL THEN 'closed'
        -- A message that has run since is not offered again.
        WHEN card.kind = 'offer' AND item.key = 'go' AND card.doc ->> '$.post.Kind' IS NOT
            (SELECT outcome FROM format2_inbox WHERE id = card.doc ->> '$.post.Topic') THEN 'closed'
        ELSE 'open'
    END,
    card.created, coalesce(card.doc ->> 'need', 'owner'), coalesce(card.doc ->> 'for', ''),
    coalesce(card.doc ->> '$.post.Topic', ''), coalesce(card.doc ->> '$.post.Kind', ''),
    coalesce(card.doc -> 'to', '{}'), card.reply,
    iif(card.kind = 'offer', coalesce(card.doc ->> '$.post.Topic', ''), ''),
    iif(card.kind = 'offer', json_object(
        'input', card.doc -> '$.post.Topic',
        'prompt', json(iif(item.value -> 'conversation' IS NOT NULL AND item.value -> 'command' IS NULL,
            item.value -> '$.message.text', 'null')),
        'picks', json((SELECT json_group_object(key, coalesce(value -> 'pick', '') || '') FROM json_each(card.doc, '$.items')))
    ), 'null'),
    coalesce(item.value ->> 'quote', ''), coalesce(item.value -> 'message', '{}')
FROM old_cards AS card LEFT JOIN json_each(card.doc, '$.items') AS item ON item.key IN ('go', '0');

INSERT INTO outbox
SELECT seq, conversation, topic, kind, seed, stored,
    coalesce(post ->> 'Op', ''), coalesce(post ->> 'Of', ''), coalesce(post -> 'To', '{}'), coalesce(post -> 'Reply', doc),
    finished, problem,
    coalesce(made ->> 'part', 0), coalesce(made ->> 'refusals', 0), coalesce(made ->> 'form', 0), coalesce(made ->> 'masked', 0),
    coalesce(made -> 'detour', '{}'), coalesce(made ->> 'loss', ''), coalesce(made ->> 'thread', ''),
    coalesce(made ->> 'card', ''), coalesce(made ->> 'marked', ''), coalesce(made ->> 'reaction', '')
FROM (SELECT *, iif(json_valid(doc), doc, '{}') AS post, iif(json_valid(progress), progress, '{}') AS made FROM format2_outbox);

INSERT INTO sent_messages
SELECT seq, key, value FROM format2_outbox, json_each(iif(json_valid(progress), progress, '{}'), '$.sent');

INSERT INTO conversations
SELECT id, chat, coalesce(doc ->> '$.home.direct', root = ''), root, root,
    coalesce(doc ->> 'adopted', 0), coalesce(doc ->> 'model', ''),
    coalesce(doc ->> 'workdir', ''), coalesce(doc ->> 'workdir', ''), '',
    max(0, coalesce(CAST(round(unixepoch(doc ->> 'active', 'subsec') * 1000) AS INTEGER), 0)), closed,
    CASE
        WHEN closed != 0 THEN 'closed'
        WHEN doc ->> 'phase' = 'running' THEN 'in_use'
        WHEN doc ->> 'phase' = 'dozing' THEN 'falling_asleep'
        ELSE coalesce(doc ->> 'phase', 'unreadable')
    END,
    CASE WHEN doc -> 'limit' IS NULL THEN '' WHEN doc ->> '$.limit.told' THEN 'announced' ELSE 'hit' END,
    coalesce(doc ->> '$.limit.kind', ''),
    coalesce(CAST(round(unixepoch(doc ->> '$.limit.hit', 'subsec') * 1000) AS INTEGER), 0),
    coalesce(CAST(round(unixepoch(doc ->> '$.limit.resets_at', 'subsec') * 1000) AS INTEGER), 0),
    coalesce(doc ->> '$.limit.armed', 0), coalesce(doc -> 'limit_to', '{}'),
    session, iif(pid = 0, '', pid || '@' || coalesce(doc ->> '$.terminal.started', '')),
    -- This is the checkpoint of package agent/claude.
    iif(readable, json_object(
        'adopted', doc -> 'adopted', 'terminal', doc -> 'terminal', 'trust', doc -> 'trust', 'leftover', doc -> 'leftover',
        'cursor', json(iif(closed != 0 AND doc ->> 'adopted', '{}', doc -> 'cursor')),
        'ready', json(iif(doc ->> 'phase' IN ('asleep', 'starting'), 'false', 'true')),
        'requests', json((
            SELECT json_group_array(json_object('caller', card.doc -> 'caller', 'asked', card.doc -> 'asked'))
            FROM old_cards AS card WHERE card.conversation = old_conversations.id AND card.watched AND card.kind = 'hook'))
    ), raw)
FROM old_conversations ORDER BY position;

-- A grant had no directory. It now holds for the one that its conversation is in.
INSERT OR IGNORE INTO grants
SELECT old_conversations.id, doc ->> 'workdir', value FROM old_conversations, json_each(doc, '$.grants');

INSERT INTO left_sessions
SELECT session, id, closed FROM old_conversations WHERE closed != 0;

INSERT INTO inputs (conversation, key, created, tag, stage, outcome, told_hold, wording, given, content)
SELECT conversation, id, created,
    CASE WHEN tag != '' THEN substr(tag, 7, 6) WHEN state != 'settled' THEN lower(hex(randomblob(3))) ELSE '' END,
    iif(state = 'pasting', 'staging', state), outcome,
    CASE doc ->> 'held'
        WHEN 'held_dialog' THEN 'question' WHEN 'held_away' THEN 'unreachable'
        ELSE replace(coalesce(doc ->> 'held', ''), 'held_', '')
    END,
    -- A command is worded anew unless it is being typed.
    iif(doc -> 'command' IS NOT NULL AND state IN ('stored', 'settled'), '', coalesce(doc ->> 'text', '')),
    coalesce(CAST(round(unixepoch(doc ->> 'typed_at', 'subsec') * 1000) AS INTEGER), 0),
    iif(readable, json_object(
        'key', id, 'conversation', conversation, 'created', doc -> 'created', 'to', doc -> 'to',
        'kind', iif(doc -> 'command' IS NULL, 'prompt', 'command'), 'command', doc -> 'command',
        'from', json_object('user', sender, 'owner', doc -> 'owner'),
        'text', doc -> '$.message.text',
        'has_extras', json(iif(doc -> 'command' IS NULL AND doc -> 'text' IS NULL AND coalesce(
            doc -> '$.message.attachments', doc -> '$.message.unreadable', doc -> '$.message.forwarded', doc -> 'quote') IS NOT NULL,
            'true', 'false'))
    ), raw)
FROM old_inbox WHERE conversation != '' ORDER BY seq;

-- Recalls and clicks that were stored and not yet dealt with become inputs.
INSERT INTO inputs (conversation, key, created, tag, stage, outcome, told_hold, wording, given, content)
SELECT conversation, id || '/recall', created, '', 'stored', '', '', '', 0,
    json_object('key', id || '/recall', 'conversation', conversation, 'kind', 'recall', 'about', id, 'created', doc -> 'created')
FROM old_inbox WHERE conversation != '' AND state = 'stored' AND id IN (SELECT id FROM recalls);

INSERT OR IGNORE INTO inputs (conversation, key, created, tag, stage, outcome, told_hold, wording, given, content)
SELECT conversation, id, unixepoch('now') * 1000, lower(hex(randomblob(3))), 'stored', '', '', '', 0,
    json_object('key', id, 'conversation', conversation, 'kind', 'click', 'click', json(click), 'to', doc -> 'to',
        'created', strftime('%Y-%m-%dT%H:%M:%SZ', 'now'),
        'from', json_object('user', click -> 'by', 'owner', json(iif(doc ->> 'need' = 'owner', 'true', 'false'))))
FROM old_cards WHERE watched AND click != 'null' AND (kind != 'progress' OR doc -> '$.reply.buttons' IS NOT NULL);

INSERT INTO live_cards
SELECT conversation,
    iif(kind IN ('hook', 'dialog'), 'question', kind),
    coalesce(CASE kind
        WHEN 'hook' THEN 'hook/' || (doc ->> '$.caller.pid') || '@' || (doc ->> '$.caller.started')
        WHEN 'dialog' THEN 'dialog/' || coalesce(CAST(round(unixepoch(doc ->> 'asked', 'subsec') * 1000) AS INTEGER), 0)
            || '/' || coalesce(doc ->> 'dialog', '')
        WHEN 'progress' THEN doc ->> 'turn'
        WHEN 'hold' THEN replace(doc ->> 'held', 'held_', '')
    END, ''),
    CASE
        WHEN kind IN ('hook', 'dialog') THEN 'asked'
        WHEN kind = 'progress' THEN iif(doc -> '$.reply.buttons' IS NULL, 'stopped', 'live')
        ELSE ''
    END,
    coalesce(CAST(round(unixepoch(doc ->> 'started', 'subsec') * 1000) AS INTEGER), 0),
    coalesce(CAST(round(unixepoch(doc ->> 'patched', 'subsec') * 1000) AS INTEGER), 0),
    json_object('id', id, 'to', doc -> 'to', 'reply', json(reply), 'need', doc -> 'need',
        'post', json_object('conversation', conversation, 'topic', doc -> '$.post.Topic', 'kind', doc -> '$.post.Kind'))
FROM old_cards WHERE watched AND kind IS NOT NULL ORDER BY position;

DROP VIEW old_conversations;
DROP VIEW old_inbox;
DROP VIEW old_cards;
DROP TABLE format2_conversations;
DROP TABLE format2_inbox;
DROP TABLE format2_cards;
DROP TABLE format2_outbox;

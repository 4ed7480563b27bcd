-- With these, no query of a start, a list or a sweep reads the rows of conversations that it is not about.
CREATE INDEX conversations_open ON conversations (active) WHERE closed = 0;
CREATE INDEX conversations_open_by_chat ON conversations (home_chat, active) WHERE closed = 0;
CREATE INDEX conversations_closed ON conversations (closed) WHERE closed != 0;
CREATE INDEX conversations_awake ON conversations (id) WHERE phase NOT IN ('asleep', 'closed') OR process != '' OR limit_phase != '';
CREATE INDEX live_cards_in_use ON live_cards (conversation) WHERE purpose != 'continue';
CREATE INDEX bindings_ended ON bindings (ended) WHERE ended != 0;
CREATE INDEX cards_prunable ON cards (created) WHERE state = 'closed' OR offer_input != '';
CREATE INDEX applied_updates_by_time ON applied_updates (applied);

-- A binding can now have the ending 'expired'. A thread's stays after all else of its conversation is deleted, with ended = 0.

-- When this database was upgraded from a format in which no conversation closed itself. Nothing older expires until a
-- full retention after that. A database that began in this format has no row here.
CREATE TABLE upgrade (
    at INTEGER NOT NULL
) STRICT;
INSERT INTO upgrade
SELECT CAST(unixepoch('now', 'subsec') * 1000 AS INTEGER) WHERE EXISTS (SELECT 1 FROM conversations) OR EXISTS (SELECT 1 FROM inbox);

-- Where the latest turn replies, and where the task that ended last was started. Both are JSON.
ALTER TABLE conversations ADD COLUMN turn_target TEXT NOT NULL DEFAULT '{}';
ALTER TABLE conversations ADD COLUMN ended_task_target TEXT NOT NULL DEFAULT '{}';
-- The turn whose interruption the reply to a /stop has told already.
ALTER TABLE conversations ADD COLUMN stopped_turn TEXT NOT NULL DEFAULT '';
-- The provider's words for a limit of no known kind.
ALTER TABLE conversations ADD COLUMN limit_words TEXT NOT NULL DEFAULT '';

-- How often a card of the purpose 'screen' has been patched since its last click. Its subject is the view that it shows.
ALTER TABLE live_cards ADD COLUMN patches INTEGER NOT NULL DEFAULT 0;

-- What an agent runs in the background, and where the turn that started it replied.
CREATE TABLE tasks (
    conversation TEXT NOT NULL,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    seen         INTEGER NOT NULL,
    target       TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX tasks_by_conversation ON tasks (conversation);

-- From a place's watermark until this time, what was said there had a connection to come by.
-- The times of places are by Lark's clock.
ALTER TABLE places ADD COLUMN heard_until INTEGER NOT NULL DEFAULT 0;

-- 0 until the first connect, which turns this row and the watermarks from our clock to Lark's.
ALTER TABLE history_start ADD COLUMN is_by_lark INTEGER NOT NULL DEFAULT 0;

-- When the latest message was written that has had its turn. An earlier one that comes now is offered, and not run.
ALTER TABLE conversations ADD COLUMN reached INTEGER NOT NULL DEFAULT 0;

-- Only the stamps of Lark count. A conversation with messages that wait is left out, lest they be taken for late ones.
UPDATE conversations SET reached = coalesce((
    SELECT max(created) FROM inputs WHERE conversation = conversations.id AND given != 0 AND key GLOB 'om_*'
), 0)
WHERE closed = 0 AND id NOT IN (SELECT conversation FROM inputs WHERE stage IN ('stored', 'fetching'));

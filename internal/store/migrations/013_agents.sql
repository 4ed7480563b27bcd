-- The agent of a conversation: claude or codex. It is empty for one that never opened. Earlier formats have only Claude.
ALTER TABLE conversations ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude';
-- 0 while a move into a project may still change the agent.
ALTER TABLE conversations ADD COLUMN keeps_agent INTEGER NOT NULL DEFAULT 1;

-- The agent that the conversation's host named last, for the front's own notices. It is empty until it has named one.
ALTER TABLE bindings ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude';

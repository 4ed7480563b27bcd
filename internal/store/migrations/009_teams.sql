-- The host. Package conversation explains these columns.
ALTER TABLE conversations ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN mode TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN chosen_mode TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN used_model TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN context_tokens INTEGER NOT NULL DEFAULT 0;

-- A conversation's own git worktree. All are empty if it has none, and the base is until the worktree has been made.
ALTER TABLE conversations ADD COLUMN worktree_project TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN worktree_path TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN worktree_branch TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN worktree_base TEXT NOT NULL DEFAULT '';

-- 1 if the action is a rule in the agent's own words, which holds in every directory.
ALTER TABLE grants ADD COLUMN is_rule INTEGER NOT NULL DEFAULT 0;

-- The front: the project that /project has bound a chat to. An empty one undoes the configuration's.
CREATE TABLE chat_projects (
    chat    TEXT PRIMARY KEY,
    project TEXT NOT NULL
) STRICT;

-- The front: who has written to the bot in which group, and so can be notified there.
CREATE TABLE group_members (
    chat   TEXT NOT NULL,
    person TEXT NOT NULL,
    seen   INTEGER NOT NULL,
    PRIMARY KEY (chat, person)
) STRICT, WITHOUT ROWID;

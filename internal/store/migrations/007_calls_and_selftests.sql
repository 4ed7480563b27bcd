-- The front: how many calls it has made to Lark in each calendar month, which is written as '2026-01'.
CREATE TABLE lark_calls (
    month TEXT PRIMARY KEY,
    calls INTEGER NOT NULL
) STRICT;

-- The front: the threads of `botmux selftest lark`, whose replies go to no conversation.
CREATE TABLE selftest_threads (
    chat TEXT NOT NULL,
    root TEXT NOT NULL,
    code TEXT NOT NULL, -- what the owner was asked to reply with
    PRIMARY KEY (chat, root)
) STRICT;

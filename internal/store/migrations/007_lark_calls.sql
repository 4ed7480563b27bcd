-- The front: how many calls it has made to Lark in each calendar month, which is written as '2026-01'.
CREATE TABLE lark_calls (
    month TEXT PRIMARY KEY,
    calls INTEGER NOT NULL
) STRICT;

-- The front: the other machines of its fleet. A removed one keeps its row, so that it can be told why it is refused.
CREATE TABLE machines (
    id          TEXT PRIMARY KEY, -- the public key with which it connects
    name        TEXT NOT NULL,
    person      TEXT NOT NULL, -- empty for a shared machine
    presence    TEXT NOT NULL,
    since       INTEGER NOT NULL,
    profile     TEXT NOT NULL, -- JSON
    sealing_key TEXT NOT NULL  -- the public key for which its envelopes are sealed
) STRICT;

-- The front: what each token allows. The token itself is not kept.
CREATE TABLE invitations (
    digest  TEXT PRIMARY KEY, -- of the token's secret
    name    TEXT NOT NULL,    -- empty if the machine may choose
    person  TEXT NOT NULL,
    expires INTEGER NOT NULL,
    used_by TEXT NOT NULL     -- the machine that has joined with it
) STRICT;

-- Empty for the front's own machine.
ALTER TABLE bindings ADD COLUMN machine TEXT NOT NULL DEFAULT '';
CREATE INDEX bindings_by_machine ON bindings (machine, chat) WHERE ending = '';

ALTER TABLE downlink ADD COLUMN machine TEXT NOT NULL DEFAULT '';
-- 1 if its machine has not been online since the row was added. Only then is it certain that the host does not have it.
ALTER TABLE downlink ADD COLUMN unsent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX downlink_by_machine ON downlink (machine, seq);

-- A host has one front, so this is always empty. With it both queues are read alike.
ALTER TABLE uplink ADD COLUMN machine TEXT NOT NULL DEFAULT '';

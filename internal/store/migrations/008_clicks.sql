-- The form in which Lark took a post's card: without Markdown, and with addresses and numbers masked.
ALTER TABLE outbox ADD COLUMN card_plain INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN card_masked INTEGER NOT NULL DEFAULT 0;

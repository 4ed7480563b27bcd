-- The conversation whose card has sent the message anew, or empty.
ALTER TABLE inbox ADD COLUMN offered_by TEXT NOT NULL DEFAULT '';

-- Earlier formats keep it in the column "conversation". Only a click makes a row whose key is not its message's id.
UPDATE inbox SET offered_by = conversation WHERE state != 'settled' AND key != message_id;
UPDATE inbox SET conversation = '' WHERE state = 'unrouted';

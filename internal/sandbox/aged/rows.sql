-- The rows of :conversations sleeping conversations, each with :messages messages that were answered.
BEGIN;

CREATE TEMP TABLE talks AS
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :conversations)
SELECT format('c%08d', n) AS id, 'oc_aged' || (n % 10) AS chat, format('om_%024d%08d', n, 1) AS root, n,
    format('00000000-0000-4000-8000-%012d', n) AS session,
    :now - 2 * 3600000 - (n - 1) * (363 * 86400000 / :conversations) AS active
FROM numbers ORDER BY n DESC;

CREATE TEMP TABLE said AS
WITH RECURSIVE numbers (m) AS (SELECT 1 UNION ALL SELECT m + 1 FROM numbers WHERE m < :messages)
SELECT id, chat, root, m, format('om_%024d%08d', n, m) AS key, active - (:messages - m) * 1000 AS created,
    json_object('chat', chat, 'reply_to', format('om_%024d%08d', n, m), 'root', root) AS target
FROM talks CROSS JOIN numbers;

-- The front.
INSERT INTO bindings (conversation, chat, root, ending, ended) SELECT id, chat, root, '', 0 FROM talks;

INSERT INTO inbox (key, message_id, sender, root, created, state, outcome, conversation, reacted, plain, quote, pick, target, message)
SELECT key, key, 'ou_owner', root, created, 'settled', 'answered', id, 0, 0, '', '', target,
    json_object('id', key, 'chat', chat, 'sender', 'ou_owner', 'root', root, 'created', '2026-01-01T12:00:00Z', 'text', '')
FROM said;

INSERT INTO outbox (conversation, topic, kind, seed, stored, op, of_kind, target, reply, finished)
SELECT id, key, post.kind, hex(randomblob(13)), created, post.op, '', target, '{}', created + 1
FROM said CROSS JOIN (SELECT 'react' AS kind, 'react' AS op UNION ALL SELECT 'reply', 'send' UNION ALL SELECT 'unreact', 'unreact') AS post;

INSERT INTO sent_messages (post, position, message)
SELECT seq, 0, topic || '_reply' FROM outbox WHERE kind = 'reply' AND conversation IN (SELECT id FROM talks);

-- What follows is pruned after eight days.
INSERT INTO applied_updates (key, applied) SELECT hex(randomblob(13)), created FROM said WHERE created > :now - 8 * 86400000;

INSERT INTO cards (id, conversation, state, created, need, for_user, post_topic, post_kind, target, reply, offer_input, offer, quote, message)
SELECT key, id, 'closed', created, 'user', '', key, 'card', target, '{}', '', 'null', '', '{}'
FROM said WHERE created > :now - 8 * 86400000 AND m % 4 = 0;

-- The host.
INSERT INTO conversations (id, home_chat, home_direct, home_reply_to, home_root, adopted, model, chosen_dir, workdir, ordered_dir,
    active, closed, phase, limit_phase, limit_kind, limit_hit, limit_resets, limit_resumes, limit_target, session, process, checkpoint)
SELECT id, chat, 0, root, root, 0, '', '/home/dev/code/shop', '/home/dev/code/shop', '', active, 0, 'asleep', '', '', 0, 0, 0, '{}', session, '',
    json_object('cursor', json_object('session', session, 'offset', 400000,
        'path', '/home/dev/.claude/projects/-home-dev-code-shop/' || session || '.jsonl',
        'last_read', '2026-01-01T12:00:00Z', 'confirmed', '2026-01-01T12:00:00Z'))
FROM talks;

INSERT INTO inputs (conversation, key, created, tag, stage, outcome, told_hold, wording, given, content)
SELECT id, key, created, lower(hex(randomblob(3))), 'settled', 'answered', '', '', created,
    json_object('key', key, 'conversation', id, 'kind', 'prompt', 'created', '2026-01-01T12:00:00Z',
        'from', json_object('user', 'ou_owner'), 'to', json(target))
FROM said;

COMMIT;

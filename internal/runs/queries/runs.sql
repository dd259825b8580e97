-- name: RunGet :one
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE r.id = @id;

-- Needs the session's lock, which it may have had to wait for: hence a statement of its own.
-- name: RunLock :one
SELECT r.id, r.status, r.attempt, r.event_count, r.ended_at, sqlc.embed(b),
       s.component_id, s.user_id, t.max_attempts, t.adoptions, t.waits, clock_timestamp()::timestamptz AS now,
       EXISTS (SELECT FROM turnstead.savepoints p WHERE p.run_id = r.id) AS has_savepoint,
       (SELECT count(*) FROM turnstead.messages m WHERE m.run_id = r.id)::integer AS message_count
FROM turnstead.runs r
JOIN turnstead.bindings b ON b.session_uid = r.session_uid
JOIN turnstead.sessions s ON s.uid = r.session_uid
LEFT JOIN turnstead.tickets t ON t.run_id = r.id
WHERE r.id = @id
FOR NO KEY UPDATE OF r, b;

-- name: RunExists :one
SELECT EXISTS (SELECT FROM turnstead.runs WHERE id = @id);

-- Puts a run at the back of its session, which must be locked. The session takes the name
-- if it has none. head is the session's first open run, which may be this one.
-- name: RunCreate :one
WITH session AS (
    UPDATE turnstead.sessions s
    SET last_seq = last_seq + 1, updated_at = clock_timestamp(), name = CASE WHEN s.name = '' THEN @name::text ELSE s.name END
    WHERE s.uid = @session_uid
    RETURNING s.uid, s.user_id, s.last_seq, s.updated_at, (
        SELECT t.run_id FROM turnstead.tickets t WHERE t.session_uid = s.uid AND t.ended_at IS NULL ORDER BY t.session_seq LIMIT 1) AS head
), run AS (
    INSERT INTO turnstead.runs (id, session_uid, session_seq, status, submission, created_at)
    SELECT @id::uuid, uid, last_seq, 'pending', coalesce(@submission::bytea, ''), updated_at FROM session
), ticket AS (
    INSERT INTO turnstead.tickets (run_id, session_uid, session_seq, user_id, status, ready, max_attempts, idempotency_key, created_at, run_priority)
    SELECT @id::uuid, uid, last_seq, user_id, 'pending', head IS NULL, @max_attempts::integer, nullif(@idempotency_key::text, ''), updated_at,
           @run_priority::integer
    FROM session
)
SELECT last_seq AS session_seq, updated_at AS created_at, coalesce(head, @id::uuid)::uuid AS head FROM session;

-- name: RunEnd :exec
WITH ticket AS (
    UPDATE turnstead.tickets t
    SET status = @status, ready = false, ended_at = clock_timestamp(), updated_at = clock_timestamp()
    WHERE t.run_id = @id
), log AS (
    INSERT INTO turnstead.ended_logs (run_id) VALUES (@id)
), run AS (
    UPDATE turnstead.runs r SET status = @status, outcome = @outcome, ended_at = clock_timestamp(), event_count = r.event_count + 1
    WHERE r.id = @id
    RETURNING r.id, r.event_count
)
INSERT INTO turnstead.events (run_id, index, payload) SELECT run.id, run.event_count - 1, @last_event::bytea FROM run;

-- Only for a locked session that is then deleted. It changes no more than it takes to tell the webhooks and the feed.
-- name: RunCancelOpen :exec
UPDATE turnstead.runs SET status = 'cancelled', ended_at = clock_timestamp() WHERE session_uid = @session_uid AND ended_at IS NULL;

-- Puts the head of a session back, to be claimed after a delay.
-- name: RunPostpone :exec
WITH ticket AS (
    UPDATE turnstead.tickets
    SET status = 'pending', ready = true, priority = 1, waits = @waits, adoptions = 0, updated_at = clock_timestamp(),
        awaited_provider = @awaited_provider, available_at = now() + make_interval(secs => @delay_seconds::float8)
    WHERE run_id = @id
)
UPDATE turnstead.runs r
SET status = 'pending', attempt = @attempt, outcome = coalesce(sqlc.narg(outcome), outcome)
WHERE r.id = @id;

-- Changes no row if retention has removed the ticket.
-- name: RunReopen :execrows
WITH log AS (
    DELETE FROM turnstead.ended_logs l WHERE l.run_id = @id
), ticket AS (
    UPDATE turnstead.tickets t
    SET status = 'pending', session_seq = @session_seq, max_attempts = @max_attempts, priority = 1, adoptions = 0, waits = 0,
        awaited_provider = '', available_at = now(), updated_at = clock_timestamp(), ended_at = NULL
    WHERE t.run_id = @id
    RETURNING t.run_id
)
UPDATE turnstead.runs r
SET status = 'pending', session_seq = @session_seq, outcome = NULL, started_at = NULL, ended_at = NULL, event_bytes = 0
FROM ticket WHERE r.id = ticket.run_id;

-- name: UsageRecord :exec
INSERT INTO turnstead.usage (execution_id, run_id, user_id, component_id, input_tokens, output_tokens,
                             cache_read_tokens, cache_write_tokens, reasoning_tokens, cost_usd, session_id)
VALUES (@execution_id, @run_id, @user_id, @component_id, @input_tokens, @output_tokens, @cache_read_tokens, @cache_write_tokens,
        @reasoning_tokens, @cost_usd, (SELECT s.id FROM turnstead.sessions s WHERE s.uid = @session_uid));

-- name: UsageRecordModel :exec
INSERT INTO turnstead.model_usage (execution_id, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, cost_usd)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: AttachmentCreate :exec
INSERT INTO turnstead.attachments (run_id, position, data) VALUES (@run_id, @position, coalesce(sqlc.narg(data), ''::bytea));

-- name: AttachmentList :many
SELECT data FROM turnstead.attachments WHERE run_id = @run_id ORDER BY position;

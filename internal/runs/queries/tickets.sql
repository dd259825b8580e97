-- name: TicketByKey :one
SELECT run_id FROM turnstead.tickets WHERE user_id = @user_id AND idempotency_key = @idempotency_key::text;

-- name: TicketHead :one
SELECT run_id, ready FROM turnstead.tickets
WHERE session_uid = @session_uid AND ended_at IS NULL ORDER BY session_seq LIMIT 1;

-- A new head queues behind the heads of other sessions, so that a long backlog cannot starve them.
-- name: TicketPromoteHead :one
WITH head AS (
    SELECT t.run_id, t.status, t.ready FROM turnstead.tickets t
    WHERE t.session_uid = @session_uid AND t.ended_at IS NULL ORDER BY t.session_seq LIMIT 1
), promoted AS (
    UPDATE turnstead.tickets SET ready = true, available_at = now()
    WHERE run_id = (SELECT h.run_id FROM head h WHERE h.status = 'pending' AND NOT h.ready)
)
SELECT EXISTS (SELECT FROM head WHERE head.ready OR head.status = 'pending') AS claimable;

-- name: TicketCountPending :one
SELECT count(*) FROM (SELECT FROM turnstead.tickets WHERE status = 'pending' LIMIT @at_most) AS pending;

-- name: TicketCountPendingOfUser :one
SELECT count(*) FROM (SELECT FROM turnstead.tickets WHERE status = 'pending' AND user_id = @user_id LIMIT @at_most) AS pending;

-- name: TicketBacklog :one
SELECT count(*) FILTER (WHERE status = 'pending') AS pending,
       count(*) FILTER (WHERE status = 'running') AS running,
       count(*) FILTER (WHERE status = 'paused') AS paused,
       greatest(extract(epoch FROM now() - min(created_at) FILTER (WHERE status = 'pending')), 0)::float8 AS oldest_pending_seconds,
       greatest(extract(epoch FROM now() - min(available_at) FILTER (WHERE ready)), 0)::float8 AS oldest_ready_seconds
FROM turnstead.tickets WHERE ended_at IS NULL;

-- name: TicketNextReady :one
SELECT extract(epoch FROM available_at - now())::float8 FROM turnstead.tickets WHERE ready ORDER BY priority, available_at LIMIT 1;

-- Checks each ticket again, now that its session is locked. A ticket whose
-- binding is not idle is being adopted, and keeps its execution. Each table is
-- given its keys, so that no plan made while it was small reads all of it.
-- name: TicketClaim :many
WITH ticket AS (
    UPDATE turnstead.tickets t SET ready = false, status = 'running', claimed_at = now(), updated_at = now()
    WHERE t.run_id = ANY(@run_ids::uuid[]) AND t.ready IS TRUE AND t.available_at <= now()
    RETURNING t.run_id
), run AS (
    UPDATE turnstead.runs r SET status = 'running', attempt = r.attempt + (r.status = 'pending')::int
    FROM ticket WHERE r.id = ticket.run_id AND r.id = ANY(@run_ids::uuid[])
    RETURNING r.id, r.session_uid, r.event_count
)
UPDATE turnstead.bindings b
SET epoch = b.epoch + 1, holder = @holder::text,
    lease_expires_at = clock_timestamp() + make_interval(secs => @lease_seconds::float8),
    run_id = run.id, execution_id = coalesce(b.execution_id, gen_random_uuid()),
    phase = CASE WHEN b.phase = 'idle' THEN 'claimed' ELSE b.phase END,
    first_event = CASE WHEN b.phase = 'idle' THEN run.event_count ELSE b.first_event END,
    deadline = CASE WHEN b.phase = 'idle' THEN now() + make_interval(secs => nullif(@timeout_seconds::float8, 0)) ELSE b.deadline END
FROM run WHERE b.session_uid = run.session_uid AND b.session_uid = ANY(@session_uids::uuid[])
RETURNING run.id, b.session_uid, b.epoch;

-- name: TicketDeleteOld :execrows
DELETE FROM turnstead.tickets WHERE run_id IN (
    SELECT run_id FROM turnstead.tickets WHERE ended_at < now() - make_interval(secs => @age_seconds::float8)
    LIMIT @at_most FOR UPDATE SKIP LOCKED);

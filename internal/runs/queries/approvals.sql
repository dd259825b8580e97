-- Ends the lease and keeps the execution, which nobody may claim.
-- name: RunPause :exec
WITH ticket AS (
    UPDATE turnstead.tickets t SET status = 'paused', updated_at = now() WHERE t.run_id = @run_id
), run AS (
    UPDATE turnstead.runs r SET status = 'paused', outcome = @outcome WHERE r.id = @run_id
)
UPDATE turnstead.bindings b
SET epoch = epoch + 1, holder = NULL, lease_expires_at = NULL,
    deny_at = now() + make_interval(secs => nullif(@deny_after_seconds::float8, 0))
WHERE b.session_uid = @session_uid;

-- name: RunContinue :exec
WITH ticket AS (
    UPDATE turnstead.tickets t SET status = 'running' WHERE t.run_id = @run_id
), run AS (
    UPDATE turnstead.runs r SET status = 'running', outcome = NULL WHERE r.id = @run_id
)
UPDATE turnstead.bindings b SET deny_at = NULL, decisions = @decisions WHERE b.session_uid = @session_uid;

-- Needs the session's lock.
-- name: SessionAllowCall :one
UPDATE turnstead.sessions SET allowed_calls = array_append(array_remove(allowed_calls, @call_like::text), @call_like::text)
WHERE uid = @uid RETURNING cardinality(allowed_calls);

-- name: SessionLock :one
SELECT uid FROM turnstead.sessions WHERE uid = @uid FOR NO KEY UPDATE;

-- name: SessionLockByID :one
SELECT uid, component_type, component_id, user_id FROM turnstead.sessions WHERE id = @id FOR NO KEY UPDATE;

-- name: SessionLockByRun :one
SELECT s.uid FROM turnstead.sessions s
WHERE s.uid = (SELECT r.session_uid FROM turnstead.runs r WHERE r.id = @run_id)
FOR NO KEY UPDATE;

-- Takes for each position the InstallationLock that it names, if any, and then its
-- session's lock. It leaves out those for which it would have to wait.
-- name: SessionTryLock :many
SELECT i::integer AS position, s.uid, s.component_type, s.component_id, s.user_id
FROM generate_subscripts(@ids::text[], 1) AS i, LATERAL (
    SELECT x.uid, x.component_type, x.component_id, x.user_id FROM turnstead.sessions x
    WHERE x.id = (@ids::text[])[i] AND CASE WHEN (@key_locks::text[])[i] = '' THEN true
        ELSE pg_try_advisory_xact_lock(hashtextextended((SELECT n.id::text FROM turnstead.installation n) || (@key_locks::text[])[i], 0)) END
    FOR NO KEY UPDATE SKIP LOCKED
) AS s;

-- Creates nothing if the id is taken.
-- name: SessionCreate :execrows
WITH session AS (
    INSERT INTO turnstead.sessions (uid, id, component_type, component_id, user_id, name, details)
    VALUES (@uid, @id, coalesce(nullif(@component_type::text, ''), 'agent'), @component_id, @user_id, @name, @details)
    ON CONFLICT (id) DO NOTHING
    RETURNING uid
)
INSERT INTO turnstead.bindings (session_uid) SELECT uid FROM session;

-- name: SessionSetComponent :exec
UPDATE turnstead.sessions SET component_type = coalesce(nullif(@component_type::text, ''), 'agent'), component_id = @component_id WHERE uid = @uid;

-- name: SessionNextSeq :one
UPDATE turnstead.sessions SET last_seq = last_seq + 1, updated_at = clock_timestamp() WHERE uid = @uid RETURNING last_seq;

-- name: SessionDelete :exec
DELETE FROM turnstead.sessions WHERE uid = @uid;

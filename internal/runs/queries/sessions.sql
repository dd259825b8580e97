-- name: SessionLock :one
SELECT uid FROM turnstead.sessions WHERE uid = @uid FOR NO KEY UPDATE;

-- name: SessionLockByID :one
SELECT uid, component_type, component_id, user_id FROM turnstead.sessions WHERE id = @id FOR NO KEY UPDATE;

-- name: SessionLockByRun :exec
SELECT s.uid FROM turnstead.sessions s
WHERE s.uid = (SELECT r.session_uid FROM turnstead.runs r WHERE r.id = @run_id)
FOR NO KEY UPDATE;

-- Creates nothing if the id is taken.
-- name: SessionCreate :execrows
WITH session AS (
    INSERT INTO turnstead.sessions (uid, id, component_type, component_id, user_id, name, details, preparation)
    VALUES (@uid, @id, coalesce(nullif(@component_type::text, ''), 'agent'), @component_id, @user_id, @name, @details, @preparation)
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

-- name: SessionListOfUser :many
SELECT uid FROM turnstead.sessions WHERE user_id = @user_id ORDER BY created_at LIMIT 100;

-- Finds a published checkpoint or a savepoint, by its id or its run's, or else the recovery point.
-- A run has both only if the session was rewound to its savepoint.
-- name: HistoryFind :one
SELECT sqlc.embed(c), coalesce(c.id = b.checkpoint_id, false)::boolean AS recovery_point
FROM turnstead.checkpoints c JOIN turnstead.bindings b ON b.session_uid = c.session_uid
WHERE c.session_uid = @session_uid
  AND (c.published_at IS NOT NULL AND (c.id = coalesce(sqlc.narg(id), b.checkpoint_id) OR c.run_id = sqlc.narg(id))
    OR c.savepoint AND c.id = sqlc.narg(id)
    OR c.id = (
        SELECT s.checkpoint_id FROM turnstead.savepoints s JOIN turnstead.runs r ON r.id = s.run_id
        WHERE s.run_id = sqlc.narg(id) AND r.status <> 'completed'))
ORDER BY c.savepoint DESC, c.created_at DESC LIMIT 1;

-- name: HistoryList :many
SELECT c.id, c.origin, c.run_id, c.parent_id, c.base_id, c.root, c.size_bytes, c.added_bytes, c.created_at,
    coalesce(c.id = b.checkpoint_id, false)::boolean AS recovery_point
FROM turnstead.checkpoints c JOIN turnstead.bindings b ON b.session_uid = c.session_uid
WHERE c.session_uid = @session_uid AND c.published_at IS NOT NULL
  AND (sqlc.narg(before_time)::timestamptz IS NULL OR (c.created_at, c.id) < (sqlc.narg(before_time), @before_id::uuid))
ORDER BY c.created_at DESC, c.id DESC LIMIT @at_most;

-- name: HistoryGetSession :one
SELECT s.id, s.component_type, s.component_id, s.user_id, s.name, s.details, s.preparation, b.checkpoint_id
FROM turnstead.sessions s JOIN turnstead.bindings b ON b.session_uid = s.uid WHERE s.uid = @uid;

-- The owner is empty for a session that has none, or is gone.
-- name: SessionOwner :one
SELECT coalesce((SELECT user_id FROM turnstead.sessions WHERE uid = @uid), '')::text AS owner;

-- name: CheckpointObjects :one
SELECT coalesce(sum(p.objects), 0)::bigint AS objects
FROM turnstead.checkpoints c JOIN turnstead.packs p ON p.id = ANY (c.pack_ids) WHERE c.id = @id;

-- name: CheckpointOwner :one
SELECT coalesce((
    SELECT s.user_id FROM turnstead.checkpoints c JOIN turnstead.sessions s ON s.uid = c.session_uid WHERE c.id = @id
), '')::text AS owner;

-- Keeps a checkpoint from being removed or repacked until the transaction ends.
-- name: HistoryHoldCheckpoint :one
SELECT pack_ids FROM turnstead.checkpoints WHERE id = @id FOR SHARE;

-- Keeps packs from being condemned until the transaction ends, and returns those that are not yet.
-- name: HistoryHoldPacks :many
SELECT id FROM turnstead.packs WHERE id = ANY (@ids::bigint[]) AND condemned_at IS NULL ORDER BY id FOR SHARE;

-- name: HistoryCopy :exec
INSERT INTO turnstead.checkpoints
    (id, session_uid, origin, run_id, parent_id, base_id, root, conversations, pack_ids, size_bytes, added_bytes, created_at, published_at)
SELECT @id, @session_uid, @origin, sqlc.narg(run_id), sqlc.narg(parent_id), sqlc.narg(base_id), c.root, c.conversations, c.pack_ids, c.size_bytes, 0,
    clock_timestamp(), now()
FROM turnstead.checkpoints c WHERE c.id = @source_id;

-- name: HistorySetRecoveryPoint :exec
WITH session AS (
    UPDATE turnstead.sessions s SET updated_at = clock_timestamp() WHERE s.uid = @session_uid
)
UPDATE turnstead.bindings b SET checkpoint_id = c.id, conversations = c.conversations
FROM turnstead.checkpoints c WHERE b.session_uid = @session_uid AND c.id = @checkpoint_id;

-- name: SessionTouch :exec
UPDATE turnstead.sessions SET updated_at = clock_timestamp() WHERE uid = @uid;

-- name: HistoryAddFork :exec
INSERT INTO turnstead.forks (session_uid, origin_uid, checkpoint_id) VALUES (@session_uid, @origin_uid, @checkpoint_id);

-- name: CollectNow :one
SELECT now()::timestamptz;

-- Takes the session that has waited longest. Two collectors on one session
-- would only waste work, so the claim needs no fence.
-- name: CompactionClaim :one
UPDATE turnstead.untidy_sessions SET due_at = now() + make_interval(secs => @claim_seconds::float8)
WHERE session_uid = (
    SELECT u.session_uid FROM turnstead.untidy_sessions u WHERE u.due_at < @due_before
    ORDER BY u.due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING session_uid, moves;

-- name: CompactionFinish :execrows
DELETE FROM turnstead.untidy_sessions WHERE session_uid = @session_uid AND moves = @moves;

-- name: CompactionRelease :exec
UPDATE turnstead.untidy_sessions SET due_at = now() WHERE session_uid = @session_uid;

-- name: CheckpointCount :one
SELECT count(*) FILTER (WHERE published_at IS NOT NULL) AS published, count(*) FILTER (WHERE savepoint) AS savepoints
FROM turnstead.checkpoints WHERE session_uid = @session_uid;

-- It needs the session's lock, which whatever names a savepoint takes too. A preview takes
-- none, and gets a new computer if the checkpoint that it has just been given is gone.
-- A terminal gets no second chance, so its savepoint is kept while it waits for a computer too.
-- name: CheckpointPruneSavepoints :exec
DELETE FROM turnstead.checkpoints c
WHERE c.session_uid = @session_uid AND c.savepoint AND NOT EXISTS (SELECT FROM turnstead.savepoints s WHERE s.checkpoint_id = c.id)
    AND NOT EXISTS (SELECT FROM turnstead.previews p WHERE p.session_uid = c.session_uid
                    AND (p.shown_id = c.id OR p.name = '' AND p.pin = c.id));

-- name: SavepointListExpired :many
SELECT r.id, r.session_uid FROM turnstead.savepoints s JOIN turnstead.runs r ON r.id = s.run_id
WHERE r.ended_at <= now() - make_interval(secs => @age_seconds::float8)
LIMIT 256;

-- It needs the session's lock, and looks again since the run may have been requeued.
-- name: SavepointExpire :exec
WITH expired AS (
    DELETE FROM turnstead.savepoints s USING turnstead.runs r
    WHERE s.run_id = @run_id AND r.id = s.run_id AND r.ended_at <= now() - make_interval(secs => @age_seconds::float8)
)
INSERT INTO turnstead.untidy_sessions AS u (session_uid) VALUES (@session_uid)
ON CONFLICT (session_uid) DO UPDATE SET moves = u.moves + 1;

-- It needs the session's lock, which a rewind and a fork take too.
-- name: CheckpointPrune :exec
WITH kept AS (
    (SELECT c.id, c.base_id FROM turnstead.checkpoints c WHERE c.session_uid = @session_uid AND c.published_at IS NOT NULL
        ORDER BY c.created_at DESC, c.id DESC LIMIT @keep)
    UNION ALL
    SELECT c.id, c.base_id FROM turnstead.bindings b JOIN turnstead.checkpoints c ON c.id = b.checkpoint_id
    WHERE b.session_uid = @session_uid
    UNION ALL
    SELECT c.parent_id, c.base_id FROM turnstead.checkpoints c WHERE c.session_uid = @session_uid AND c.savepoint
    UNION ALL
    SELECT p.shown_id, p.shown_id FROM turnstead.previews p WHERE p.session_uid = @session_uid
)
DELETE FROM turnstead.checkpoints old
WHERE old.session_uid = @session_uid AND old.published_at IS NOT NULL
    AND NOT EXISTS (SELECT FROM kept WHERE old.id IN (kept.id, kept.base_id));

-- name: CheckpointCollectUnpublished :exec
DELETE FROM turnstead.checkpoints WHERE id = ANY (ARRAY(
    SELECT id FROM turnstead.checkpoints
    WHERE published_at IS NULL AND NOT savepoint AND created_at <= now() - make_interval(secs => @age_seconds::float8)
    FOR UPDATE SKIP LOCKED));

-- name: PackCondemnAbandoned :exec
UPDATE turnstead.packs SET condemned_at = now() WHERE id = ANY (ARRAY(
    SELECT id FROM turnstead.packs
    WHERE size_bytes = 0 AND condemned_at IS NULL AND created_at <= now() - make_interval(secs => @age_seconds::float8)
    FOR UPDATE SKIP LOCKED));

-- Takes released packs off the list and locks them. One that is being given a
-- new name is locked already, and stays on the list.
-- name: ReleasedTake :many
WITH taken AS (
    SELECT r.id, r.pack_id FROM turnstead.released_packs r ORDER BY r.id LIMIT @at_most FOR UPDATE SKIP LOCKED
), locked AS (
    SELECT p.id FROM turnstead.packs p WHERE p.id = ANY (ARRAY(SELECT pack_id FROM taken)) FOR NO KEY UPDATE SKIP LOCKED
)
DELETE FROM turnstead.released_packs done WHERE done.id = ANY (ARRAY(
    SELECT taken.id FROM taken
    WHERE taken.pack_id IN (SELECT id FROM locked) OR NOT EXISTS (SELECT FROM turnstead.packs p WHERE p.id = taken.pack_id)))
RETURNING done.pack_id;

-- It must be a later statement than the one that locked the packs, to see every row that names them.
-- name: PackCondemnUnnamed :exec
UPDATE turnstead.packs p SET condemned_at = now()
WHERE p.id = ANY (@ids::bigint[]) AND p.condemned_at IS NULL
    AND NOT EXISTS (SELECT FROM turnstead.checkpoints c WHERE c.pack_ids @> ARRAY[p.id] OFFSET 0);

-- name: PackBeginDeleting :many
UPDATE turnstead.packs SET deleting = true WHERE id = ANY (ARRAY(
    SELECT p.id FROM turnstead.packs p
    WHERE p.id > @after AND p.condemned_at <= now() - make_interval(secs => @grace_seconds::float8)
    ORDER BY p.id LIMIT 256 FOR UPDATE SKIP LOCKED))
RETURNING id, key;

-- A pack without a size was never recorded, so nothing names it or can be reading it.
-- name: PackBeginDeletingUpload :many
UPDATE turnstead.packs SET deleting = true
WHERE checkpoint_id = @checkpoint_id AND size_bytes = 0 AND condemned_at IS NOT NULL
RETURNING id, key;

-- name: PackForget :exec
DELETE FROM turnstead.packs WHERE id = @id AND deleting;

-- Oldest first. A live savepoint is one on which a running execution builds.
-- name: CheckpointList :many
SELECT c.id, c.origin, c.run_id, c.root, c.pack_ids, (c.published_at IS NOT NULL)::boolean AS published,
    EXISTS (SELECT FROM turnstead.bindings b WHERE b.session_uid = c.session_uid AND b.checkpoint_id = c.id) AS recovery_point,
    EXISTS (SELECT FROM turnstead.savepoints s WHERE s.checkpoint_id = c.id) AS savepoint,
    EXISTS (
        SELECT FROM turnstead.savepoints s JOIN turnstead.bindings b ON b.run_id = s.run_id AND b.execution_id = s.execution_id
        WHERE s.checkpoint_id = c.id
    ) AS live_savepoint,
    EXISTS (SELECT FROM turnstead.packs p WHERE p.id = ANY (c.pack_ids) AND p.damaged_at IS NOT NULL) AS damaged
FROM turnstead.checkpoints c WHERE c.session_uid = @session_uid ORDER BY c.created_at, c.id;

-- name: CheckpointRelist :exec
UPDATE turnstead.checkpoints SET pack_ids = @new_ids::bigint[] WHERE id = @id AND pack_ids = @old_ids::bigint[];

-- name: PackRecord :execrows
UPDATE turnstead.packs SET size_bytes = @size_bytes, objects = @objects WHERE id = @id AND condemned_at IS NULL;

-- name: ReleasedAdd :exec
INSERT INTO turnstead.released_packs (pack_id) SELECT unnest(@ids::bigint[]);

-- name: CheckpointGet :one
SELECT c.session_uid, c.root, c.pack_ids, (c.published_at IS NOT NULL)::boolean AS published, c.savepoint,
    ARRAY(
        SELECT p.key FROM turnstead.packs p
        WHERE p.id = ANY (c.pack_ids) AND (p.damaged_at IS NOT NULL OR p.condemned_at IS NOT NULL)
    )::text[] AS unusable_packs
FROM turnstead.checkpoints c WHERE c.id = @id;

-- name: CheckpointIsCachedFor :one
SELECT EXISTS (
    SELECT FROM turnstead.setup_caches e JOIN turnstead.sessions s ON s.user_id = e.user_id
    WHERE e.session_uid = @cache_uid AND s.uid = @session_uid);

-- Records an upload whose packs are durable. It adds no checkpoint if one of
-- them was condemned meanwhile, and the caller must then roll back.
-- name: CheckpointRecord :execrows
WITH stored AS (
    UPDATE turnstead.packs p SET size_bytes = written.size_bytes, objects = written.objects
    FROM (
        SELECT unnest(@new_ids::bigint[]) AS id, unnest(@new_sizes::bigint[]) AS size_bytes,
            unnest(@new_objects::integer[]) AS objects
    ) written
    WHERE p.id = written.id AND p.condemned_at IS NULL
    RETURNING p.size_bytes
)
INSERT INTO turnstead.checkpoints (id, session_uid, origin, run_id, parent_id, base_id, root, conversations, pack_ids, size_bytes, added_bytes)
SELECT @id, @session_uid, @origin, sqlc.narg(run_id), sqlc.narg(parent_id),
    CASE WHEN @origin::text = 'import' THEN @id::uuid
        ELSE (SELECT parent.base_id FROM turnstead.checkpoints parent WHERE parent.id = sqlc.narg(parent_id)) END,
    @root, @conversations, @pack_ids::bigint[], @size_bytes,
    coalesce(sum(stored.size_bytes), 0)
FROM stored HAVING count(*) = coalesce(cardinality(@new_ids::bigint[]), 0);

-- Finds no row if the session is gone. An import may make its session only when it ends.
-- name: PackCreate :one
INSERT INTO turnstead.packs (key, session_uid, checkpoint_id)
SELECT @key, @session_uid, @checkpoint_id
WHERE @importing::boolean OR EXISTS (SELECT FROM turnstead.sessions s WHERE s.uid = @session_uid)
RETURNING id;

-- name: PackList :many
SELECT id, key, size_bytes, objects FROM turnstead.packs WHERE id = ANY (@ids::bigint[]) ORDER BY id;

-- Changes no row for a pack that is on its way out: that it is missing is no damage.
-- name: PackMarkDamaged :execrows
UPDATE turnstead.packs SET damaged_at = coalesce(damaged_at, now()) WHERE id = @id AND NOT deleting;

-- Leaves alone an upload that was recorded, even if the reply to that was lost.
-- A pack that was deleted while its writer stalled gets a row again.
-- name: PackCondemnUpload :exec
WITH condemned AS (
    UPDATE turnstead.packs p SET condemned_at = now()
    WHERE p.checkpoint_id = @checkpoint_id AND p.size_bytes = 0 AND p.condemned_at IS NULL
)
INSERT INTO turnstead.packs (key, session_uid, checkpoint_id, condemned_at)
SELECT written.key, @session_uid, @checkpoint_id, now() FROM unnest(@keys::text[]) AS written (key)
WHERE NOT EXISTS (SELECT FROM turnstead.packs p WHERE p.checkpoint_id = @checkpoint_id AND p.key = written.key AND NOT p.deleting);

-- name: PackUncondemn :execrows
UPDATE turnstead.packs SET condemned_at = NULL WHERE id = ANY (@ids::bigint[]) AND NOT deleting;

-- name: PackClearDamage :execrows
UPDATE turnstead.packs SET damaged_at = NULL WHERE id = @id AND damaged_at IS NOT NULL;

-- name: StoreGet :one
SELECT id FROM turnstead.store;

-- name: StoreCreate :exec
INSERT INTO turnstead.store (id) VALUES (@id);

-- name: SessionCount :one
SELECT count(*) FROM turnstead.sessions;

-- name: SessionListAfter :many
SELECT uid, id FROM turnstead.sessions WHERE uid > @after ORDER BY uid LIMIT 256;

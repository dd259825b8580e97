-- Finds no entry that has expired, or that needs a damaged pack.
-- name: CacheFind :one
SELECT e.session_uid, e.details, c.id AS checkpoint_id, c.root
FROM turnstead.setup_caches e JOIN turnstead.checkpoints c ON c.session_uid = e.session_uid
WHERE e.key = @key AND e.created_at > now() - make_interval(secs => @ttl_seconds::float8)
  AND NOT EXISTS (SELECT FROM turnstead.packs p WHERE p.id = ANY (c.pack_ids) AND p.damaged_at IS NOT NULL);

-- name: CacheNoteUse :exec
WITH session AS (
    UPDATE turnstead.sessions s SET updated_at = clock_timestamp() WHERE s.uid = @session_uid RETURNING s.uid
)
UPDATE turnstead.setup_caches e SET uses = uses + 1, used_at = now() FROM session WHERE e.session_uid = session.uid;

-- It needs the lock of the checkpoint's session, without which no checkpoint is pruned or repacked.
-- name: CacheCopyCheckpoint :execrows
INSERT INTO turnstead.checkpoints (id, session_uid, origin, root, conversations, pack_ids, size_bytes, added_bytes, published_at)
SELECT @id, @session_uid, 'fork', c.root, c.conversations, c.pack_ids, c.size_bytes, 0, now()
FROM turnstead.checkpoints c WHERE c.id = @checkpoint_id;

-- name: CacheCreate :exec
INSERT INTO turnstead.setup_caches (session_uid, user_id, key, details) VALUES (@session_uid, @user_id, @key, @details);

-- Removes the entry with this key, and all but so many of the user's others.
-- name: CacheMakeRoom :exec
DELETE FROM turnstead.sessions WHERE uid IN (
    SELECT e.session_uid FROM turnstead.setup_caches e WHERE e.key = @key
    UNION ALL
    (SELECT e.session_uid FROM turnstead.setup_caches e WHERE e.user_id = @user_id AND e.key <> @key ORDER BY e.used_at DESC OFFSET @keep));

-- name: CacheList :many
SELECT e.session_uid, e.user_id, e.details, e.uses, e.created_at, c.size_bytes
FROM turnstead.setup_caches e JOIN turnstead.checkpoints c ON c.session_uid = e.session_uid
WHERE (@user_id::text = '' OR e.user_id = @user_id)
  AND (@first_page::boolean OR (e.created_at, e.session_uid) < (@after_time::timestamptz, @after_id::uuid))
ORDER BY e.created_at DESC, e.session_uid DESC LIMIT @max_rows;

-- name: CacheClear :execrows
DELETE FROM turnstead.sessions WHERE uid IN (
    SELECT e.session_uid FROM turnstead.setup_caches e
    WHERE (@user_id::text = '' OR e.user_id = @user_id) AND (sqlc.narg(id)::uuid IS NULL OR e.session_uid = sqlc.narg(id)));

-- name: CacheExpire :exec
DELETE FROM turnstead.sessions WHERE uid IN (
    SELECT e.session_uid FROM turnstead.setup_caches e WHERE e.created_at <= now() - make_interval(secs => @ttl_seconds::float8));

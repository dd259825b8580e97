-- name: RunGetState :one
SELECT s.id AS session_id, s.component_id AS agent_id, s.user_id, s.component_type, r.first_event
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE r.id = $1;

-- name: RunEventCounts :many
SELECT id, event_count FROM turnstead.runs WHERE id = ANY(@ids::uuid[]);

-- name: RunListNewest :many
-- It reads the index runs_by_age backward.
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN true ELSE s.component_type = @component_type END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE r.status = ANY(@statuses::text[]) END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(r.submission, 2, @metadata_entries::bytea[], @metadata_keys) END
  AND r.created_at >= coalesce(sqlc.narg(created_after)::timestamptz, '-infinity')
  AND r.created_at < coalesce(sqlc.narg(created_before)::timestamptz, 'infinity')
  AND (r.created_at, r.id) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY r.created_at DESC, r.id DESC
LIMIT @max_rows;

-- name: RunListOldest :many
-- It reads the index runs_by_age forward.
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN true ELSE s.component_type = @component_type END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE r.status = ANY(@statuses::text[]) END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(r.submission, 2, @metadata_entries::bytea[], @metadata_keys) END
  AND r.created_at >= coalesce(sqlc.narg(created_after)::timestamptz, '-infinity')
  AND r.created_at < coalesce(sqlc.narg(created_before)::timestamptz, 'infinity')
  AND (r.created_at, r.id) > (CASE WHEN @first_page::boolean THEN '-infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY r.created_at, r.id
LIMIT @max_rows;

-- name: RunListOfUser :many
-- It starts from the index sessions_by_user.
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE s.user_id = @user_id
  AND CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN true ELSE s.component_type = @component_type END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE r.status = ANY(@statuses::text[]) END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(r.submission, 2, @metadata_entries::bytea[], @metadata_keys) END
  AND r.created_at >= coalesce(sqlc.narg(created_after)::timestamptz, '-infinity')
  AND r.created_at < coalesce(sqlc.narg(created_before)::timestamptz, 'infinity')
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN (r.created_at, r.id) < (@after_time::timestamptz, @after_id::uuid)
           ELSE (r.created_at, r.id) > (@after_time::timestamptz, @after_id::uuid) END
ORDER BY CASE WHEN @descending THEN r.created_at END DESC, CASE WHEN @descending THEN r.id END DESC, r.created_at, r.id
LIMIT @max_rows;

-- name: RunListByID :many
-- It starts from the primary key.
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE r.id = ANY(@ids::uuid[])
  AND CASE WHEN @user_id::text = '' THEN true ELSE s.user_id = @user_id END
  AND CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN true ELSE s.component_type = @component_type END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE r.status = ANY(@statuses::text[]) END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(r.submission, 2, @metadata_entries::bytea[], @metadata_keys) END
  AND r.created_at >= coalesce(sqlc.narg(created_after)::timestamptz, '-infinity')
  AND r.created_at < coalesce(sqlc.narg(created_before)::timestamptz, 'infinity')
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN (r.created_at, r.id) < (@after_time::timestamptz, @after_id::uuid)
           ELSE (r.created_at, r.id) > (@after_time::timestamptz, @after_id::uuid) END
ORDER BY CASE WHEN @descending THEN r.created_at END DESC, CASE WHEN @descending THEN r.id END DESC, r.created_at, r.id
LIMIT @max_rows;

-- name: RunListOfSession :many
-- It starts from the index on (session_uid, session_seq), and keeps the session's own order.
SELECT sqlc.embed(r), s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE r.session_uid = @session_uid
  AND CASE WHEN @ids::uuid[] IS NULL THEN true ELSE r.id = ANY(@ids::uuid[]) END
  AND CASE WHEN @user_id::text = '' THEN true ELSE s.user_id = @user_id END
  AND CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN true ELSE s.component_type = @component_type END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE r.status = ANY(@statuses::text[]) END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(r.submission, 2, @metadata_entries::bytea[], @metadata_keys) END
  AND r.created_at >= coalesce(sqlc.narg(created_after)::timestamptz, '-infinity')
  AND r.created_at < coalesce(sqlc.narg(created_before)::timestamptz, 'infinity')
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN r.session_seq < @after_seq::integer
           ELSE r.session_seq > @after_seq::integer END
ORDER BY CASE WHEN @descending THEN r.session_seq END DESC, r.session_seq
LIMIT @max_rows;

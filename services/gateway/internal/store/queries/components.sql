-- name: ComponentGet :one
SELECT sqlc.embed(c), (SELECT coalesce(max(v.version), 0) FROM turnstead.component_versions v WHERE v.component_uid = c.uid)::integer AS latest_version
FROM turnstead.components c
WHERE c.uid = $1;

-- name: ComponentFind :one
-- The user's own component comes before the shared one, whose user_id is empty.
SELECT sqlc.embed(c), (SELECT coalesce(max(v.version), 0) FROM turnstead.component_versions v WHERE v.component_uid = c.uid)::integer AS latest_version
FROM turnstead.components c
WHERE c.id = @id AND c.user_id IN (@user_id::text, '') AND (c.deleted_at IS NOT NULL) = @deleted::boolean
ORDER BY c.user_id DESC LIMIT 1;

-- name: ComponentCreate :one
-- No row means that the owner has a component with this id.
INSERT INTO turnstead.components (user_id, id, type, name, description) VALUES ($1, $2, $3, '', '')
ON CONFLICT DO NOTHING RETURNING uid;

-- name: ComponentLock :exec
SELECT 1 FROM turnstead.components WHERE uid = $1 FOR NO KEY UPDATE;

-- name: ComponentUpdate :exec
UPDATE turnstead.components
SET name = @name, description = @description, metadata = @metadata, current_version = @current_version,
    deleted_at = CASE WHEN @deleted::boolean THEN clock_timestamp() END, updated_at = clock_timestamp()
WHERE uid = @uid;

-- name: ComponentPurge :exec
DELETE FROM turnstead.components WHERE uid = $1;

-- name: ComponentMeasure :one
-- Deleted components count. Postgres knows a value's length without reading it.
SELECT count(*) AS components, coalesce(sum(v.versions), 0)::bigint AS versions,
       coalesce(sum(octet_length(c.name) + octet_length(c.description) + coalesce(octet_length(c.metadata), 0) + v.bytes), 0)::bigint AS bytes
FROM turnstead.components c, LATERAL (
    SELECT count(*) AS versions,
           coalesce(sum(octet_length(config) + octet_length(summary) + octet_length(label) + octet_length(notes)), 0) AS bytes
    FROM turnstead.component_versions WHERE component_uid = c.uid
) v
WHERE c.user_id = @user_id;

-- name: ComponentTakeVersionNumber :one
UPDATE turnstead.components SET last_version = last_version + 1 WHERE uid = $1 RETURNING last_version;

-- name: ComponentList :many
SELECT sqlc.embed(c), (SELECT coalesce(max(v.version), 0) FROM turnstead.component_versions v WHERE v.component_uid = c.uid)::integer AS latest_version
FROM turnstead.components c
WHERE CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND (c.deleted_at IS NULL OR @include_deleted::boolean)
  AND (c.created_at, c.uid) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY c.created_at DESC, c.uid DESC
LIMIT @max_rows OFFSET @skip;

-- name: ComponentCount :one
SELECT count(*)::integer FROM turnstead.components c
WHERE CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND (c.deleted_at IS NULL OR @include_deleted::boolean);

-- name: ComponentListOfUser :many
-- It starts from the index components_by_user.
SELECT sqlc.embed(c), (SELECT coalesce(max(v.version), 0) FROM turnstead.component_versions v WHERE v.component_uid = c.uid)::integer AS latest_version
FROM turnstead.components c
WHERE c.user_id IN (@user_id::text, '')
  AND CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND (c.deleted_at IS NULL OR @include_deleted::boolean)
  AND (c.created_at, c.uid) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY c.created_at DESC, c.uid DESC
LIMIT @max_rows OFFSET @skip;

-- name: ComponentCountOfUser :one
SELECT count(*)::integer FROM turnstead.components c
WHERE c.user_id IN (@user_id::text, '')
  AND CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND (c.deleted_at IS NULL OR @include_deleted::boolean);

-- name: ComponentListPublished :many
-- A shared component is left out if the user has one of its own with that id.
SELECT c.uid, c.created_at, c.user_id, c.name, c.description, v.version, v.summary
FROM turnstead.components c JOIN turnstead.component_versions v ON v.component_uid = c.uid AND v.version = c.current_version
WHERE CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND c.deleted_at IS NULL AND c.id <> ALL(@hidden_ids::text[])
  AND NOT EXISTS (
      SELECT FROM turnstead.components own
      WHERE own.id = c.id AND own.user_id = @user_id AND own.user_id <> '' AND c.user_id = '' AND own.deleted_at IS NULL)
  AND (c.created_at, c.uid) > (CASE WHEN @first_page::boolean THEN '-infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY c.created_at, c.uid
LIMIT @max_rows;

-- name: ComponentListPublishedOfUser :many
-- It starts from the index components_by_user.
SELECT c.uid, c.created_at, c.user_id, c.name, c.description, v.version, v.summary
FROM turnstead.components c JOIN turnstead.component_versions v ON v.component_uid = c.uid AND v.version = c.current_version
WHERE CASE WHEN @component_type::text = '' THEN true ELSE c.type = @component_type END
  AND c.deleted_at IS NULL AND c.id <> ALL(@hidden_ids::text[])
  AND NOT EXISTS (
      SELECT FROM turnstead.components own
      WHERE own.id = c.id AND own.user_id = @user_id AND own.user_id <> '' AND c.user_id = '' AND own.deleted_at IS NULL)
  AND c.user_id IN (@user_id::text, '')
  AND (c.created_at, c.uid) > (CASE WHEN @first_page::boolean THEN '-infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY c.created_at, c.uid
LIMIT @max_rows;

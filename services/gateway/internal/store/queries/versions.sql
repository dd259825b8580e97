-- name: VersionGet :one
SELECT version, published, config, label, notes, created_at, updated_at
FROM turnstead.component_versions WHERE component_uid = $1 AND version = $2;

-- name: VersionGetSummary :one
SELECT summary FROM turnstead.component_versions WHERE component_uid = $1 AND version = $2;

-- name: VersionList :many
SELECT version, published, config, label, notes, created_at, updated_at
FROM turnstead.component_versions
WHERE component_uid = @component_uid
  AND CASE WHEN @first_page::boolean THEN true ELSE version < @after_version::integer END
ORDER BY version DESC
LIMIT @max_rows;

-- name: VersionSave :exec
-- A version that is published never changes.
INSERT INTO turnstead.component_versions AS v (component_uid, version, published, config, summary, label, notes)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (component_uid, version) DO UPDATE
SET published = $3, config = $4, summary = $5, label = $6, notes = $7, updated_at = clock_timestamp()
WHERE NOT v.published;

-- name: VersionDelete :exec
DELETE FROM turnstead.component_versions WHERE component_uid = $1 AND version = $2;

-- Every query here passes over the sessions of the type `setup`, which hold the setup cache.

-- name: SessionGet :one
SELECT * FROM turnstead.sessions WHERE id = $1 AND component_type <> 'setup';

-- name: SessionLock :one
SELECT * FROM turnstead.sessions WHERE id = $1 AND component_type <> 'setup' FOR NO KEY UPDATE;

-- name: SessionUpdate :one
UPDATE turnstead.sessions SET name = $2, details = $3, allowed_calls = $4, updated_at = clock_timestamp() WHERE uid = $1 RETURNING *;

-- name: SessionListByCreateTime :many
-- It reads the index sessions_by_age forward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND (s.created_at, s.uid) > (CASE WHEN @first_page::boolean THEN '-infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY s.created_at, s.uid
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByCreateTimeDesc :many
-- It reads the index sessions_by_age backward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND (s.created_at, s.uid) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY s.created_at DESC, s.uid DESC
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByUpdateTime :many
-- It reads the index sessions_by_use forward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND (s.updated_at, s.uid) > (CASE WHEN @first_page::boolean THEN '-infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY s.updated_at, s.uid
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByUpdateTimeDesc :many
-- It reads the index sessions_by_use backward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND (s.updated_at, s.uid) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY s.updated_at DESC, s.uid DESC
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByID :many
-- It reads the index on id forward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND CASE WHEN @first_page::boolean THEN true ELSE s.id > @after_text::text END
ORDER BY s.id
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByIDDesc :many
-- It reads the index on id backward.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND CASE WHEN @first_page::boolean THEN true ELSE s.id < @after_text::text END
ORDER BY s.id DESC
LIMIT @max_rows OFFSET @skip;

-- name: SessionListByName :many
-- No index has this order.
SELECT s.* FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN (s.name, s.uid) < (@after_text::text, @after_id::uuid)
           ELSE (s.name, s.uid) > (@after_text::text, @after_id::uuid) END
ORDER BY CASE WHEN @descending THEN s.name END DESC, CASE WHEN @descending THEN s.uid END DESC, s.name, s.uid
LIMIT @max_rows OFFSET @skip;

-- name: SessionListOfUser :many
-- It starts from the index sessions_by_user, and sorts in any order. Of the two sort keys, the one
-- that sort_by does not name has the cursor's value in every row, so it decides nothing.
SELECT s.* FROM turnstead.sessions s, LATERAL (
    SELECT CASE @sort_by::text WHEN 'create_time' THEN s.created_at WHEN 'update_time' THEN s.updated_at ELSE @after_time::timestamptz END AS time_key,
           CASE @sort_by::text WHEN 'name' THEN s.name WHEN 'id' THEN s.id ELSE @after_text::text END AS text_key
) AS k
WHERE s.user_id = @user_id
  AND CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN (k.time_key, k.text_key, s.uid) < (@after_time, @after_text, @after_id::uuid)
           ELSE (k.time_key, k.text_key, s.uid) > (@after_time, @after_text, @after_id::uuid) END
ORDER BY CASE WHEN @descending THEN k.time_key END DESC, CASE WHEN @descending THEN k.text_key END DESC, CASE WHEN @descending THEN s.uid END DESC,
         k.time_key, k.text_key, s.uid
LIMIT @max_rows OFFSET @skip;

-- name: SessionCount :one
SELECT count(*)::integer FROM turnstead.sessions s
WHERE CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END;

-- name: SessionCountOfUser :one
SELECT count(*)::integer FROM turnstead.sessions s
WHERE s.user_id = @user_id
  AND CASE WHEN @agent_id::text = '' THEN true ELSE s.component_id = @agent_id END
  AND CASE WHEN @component_type::text = '' THEN s.component_type <> 'setup' ELSE s.component_type = @component_type END
  AND CASE WHEN @name_contains::text = '' THEN true ELSE strpos(lower(s.name), lower(@name_contains)) > 0 END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE s.status = ANY(@statuses::text[]) END
  AND CASE WHEN @last_run_statuses::text[] IS NULL THEN true ELSE s.last_run_status = ANY(@last_run_statuses::text[]) END
  AND CASE WHEN @min_cost_usd::float8 = 0 THEN true ELSE s.cost_usd >= @min_cost_usd END
  AND CASE WHEN @metadata_keys::integer = 0 THEN true ELSE turnstead.has_entries(s.details, 1, @metadata_entries::bytea[], @metadata_keys) END;

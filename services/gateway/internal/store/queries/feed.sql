-- name: FeedHead :one
SELECT b.newest, EXISTS (SELECT FROM turnstead.feed f WHERE f.position IS NULL) AS has_unplaced FROM turnstead.feed_head b;

-- name: FeedLock :one
SELECT newest FROM turnstead.feed_head FOR UPDATE;

-- It needs FeedLock, in a statement before it.
-- name: FeedPlace :one
WITH batch AS (
    SELECT u.id, row_number() OVER (ORDER BY u.id) AS number
    FROM (SELECT f.id FROM turnstead.feed f WHERE f.position IS NULL ORDER BY f.id LIMIT @max_rows) AS u
), placed AS (
    UPDATE turnstead.feed f SET position = sqlc.arg(newest)::bigint + batch.number FROM batch
    WHERE f.id = batch.id AND f.id = ANY (ARRAY(SELECT id FROM batch))
)
UPDATE turnstead.feed_head SET newest = newest + (SELECT count(*) FROM batch) RETURNING newest;

-- name: FeedRead :many
SELECT position, type, session_id, run_id, user_id, component_id, created_at FROM turnstead.feed
WHERE position > @after::bigint AND position <= @through::bigint ORDER BY position;

-- Removes the oldest positions, up to the first that is not old enough.
-- name: FeedExpire :execrows
WITH oldest AS (
    SELECT f.position, f.created_at FROM turnstead.feed f WHERE f.position IS NOT NULL ORDER BY f.position LIMIT @max_rows
)
DELETE FROM turnstead.feed f WHERE f.position < (
    SELECT coalesce(min(o.position) FILTER (WHERE o.created_at > now() - make_interval(secs => @seconds::float8)), max(o.position) + 1) FROM oldest o);

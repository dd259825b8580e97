-- name: TicketGet :one
SELECT sqlc.embed(t), s.id AS session_id, s.component_id, r.attempt, r.submission, r.outcome,
       coalesce((SELECT b.holder FROM turnstead.bindings b WHERE b.run_id = t.run_id), '')::text AS holder
FROM turnstead.tickets t JOIN turnstead.runs r ON r.id = t.run_id JOIN turnstead.sessions s ON s.uid = t.session_uid
WHERE t.run_id = $1;

-- name: TicketList :many
-- No index has either order, so one query serves every filter.
SELECT sqlc.embed(t), s.id AS session_id, s.component_id, r.attempt, r.submission, r.outcome,
       coalesce((SELECT b.holder FROM turnstead.bindings b WHERE b.run_id = t.run_id), '')::text AS holder
FROM turnstead.tickets t JOIN turnstead.runs r ON r.id = t.run_id JOIN turnstead.sessions s ON s.uid = t.session_uid,
     LATERAL (SELECT CASE WHEN @by_update_time::boolean THEN t.updated_at ELSE t.created_at END AS time_key) AS k
WHERE CASE WHEN @user_id::text = '' THEN true ELSE s.user_id = @user_id END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE t.status = ANY(@statuses::text[]) END
  AND CASE WHEN @session_ids::text[] IS NULL THEN true ELSE s.id = ANY(@session_ids::text[]) END
  AND CASE WHEN @first_page::boolean THEN true
           WHEN @descending::boolean THEN (k.time_key, t.run_id) < (@after_time::timestamptz, @after_id::uuid)
           ELSE (k.time_key, t.run_id) > (@after_time::timestamptz, @after_id::uuid) END
ORDER BY CASE WHEN @descending THEN k.time_key END DESC, CASE WHEN @descending THEN t.run_id END DESC, k.time_key, t.run_id
LIMIT @max_rows OFFSET @skip;

-- name: TicketCount :one
SELECT count(*)::integer
FROM turnstead.tickets t JOIN turnstead.sessions s ON s.uid = t.session_uid
WHERE CASE WHEN @user_id::text = '' THEN true ELSE s.user_id = @user_id END
  AND CASE WHEN @statuses::text[] IS NULL THEN true ELSE t.status = ANY(@statuses::text[]) END
  AND CASE WHEN @session_ids::text[] IS NULL THEN true ELSE s.id = ANY(@session_ids::text[]) END;

-- name: TicketStats :one
SELECT count(*) FILTER (WHERE status = 'pending')::integer AS pending,
       count(*) FILTER (WHERE status = 'running')::integer AS running,
       count(*) FILTER (WHERE status = 'paused')::integer AS paused,
       count(*) FILTER (WHERE status = 'completed')::integer AS completed,
       count(*) FILTER (WHERE status = 'cancelled')::integer AS cancelled,
       count(*) FILTER (WHERE status = 'failed')::integer AS failed,
       coalesce(extract(epoch FROM clock_timestamp() - min(created_at) FILTER (WHERE status = 'pending')), 0)::float8 AS oldest_pending_seconds
FROM turnstead.tickets;

-- name: TicketHasKey :one
SELECT EXISTS (SELECT FROM turnstead.tickets WHERE user_id = @user_id AND idempotency_key = @idempotency_key::text);

-- name: ScheduleGet :one
SELECT * FROM turnstead.schedules WHERE id = $1;

-- name: ScheduleLock :one
SELECT * FROM turnstead.schedules WHERE id = $1 FOR UPDATE;

-- name: ScheduleCount :one
SELECT count(*)::integer FROM turnstead.schedules WHERE user_id = $1;

-- name: ScheduleCreate :one
INSERT INTO turnstead.schedules (id, user_id, definition, next_at) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: ScheduleUpdate :one
UPDATE turnstead.schedules SET definition = $2, next_at = $3 WHERE id = $1 RETURNING *;

-- name: ScheduleDelete :exec
DELETE FROM turnstead.schedules WHERE id = $1;

-- name: ScheduleList :many
SELECT * FROM turnstead.schedules s
WHERE CASE WHEN @user_id::text = '' THEN true ELSE s.user_id = @user_id END
  AND (s.created_at, s.id) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY s.created_at DESC, s.id DESC LIMIT @max_rows;

-- name: ScheduleClaim :one
UPDATE turnstead.schedules s SET claimed_until = now() + make_interval(secs => @claim_seconds::float8)
WHERE s.id = (SELECT d.id FROM turnstead.schedules d WHERE d.next_at <= now() AND d.claimed_until <= now() ORDER BY d.next_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING sqlc.embed(s), now()::timestamptz AS now,
    EXISTS (SELECT FROM turnstead.runs r WHERE r.id = s.last_run_id AND r.ended_at IS NULL) AS last_run_is_open;

-- An edit or a pause meanwhile has set the next time already.
-- name: ScheduleAdvance :exec
UPDATE turnstead.schedules
SET next_at = CASE WHEN next_at = @due_at::timestamptz THEN sqlc.narg(next_at)::timestamptz ELSE next_at END, claimed_until = now(),
    last_at = @due_at, last_error = @last_error, last_run_id = coalesce(sqlc.narg(run_id)::uuid, last_run_id)
WHERE id = @id AND (next_at = @due_at OR last_at IS NULL OR last_at < @due_at);

-- name: ScheduleNoteRun :exec
UPDATE turnstead.schedules SET last_run_id = @run_id::uuid WHERE id = @id;

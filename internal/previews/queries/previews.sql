-- No row means that the session is gone. A preview that exists is woken, and keeps its uid.
-- name: PreviewStart :one
INSERT INTO turnstead.previews AS p (uid, session_uid, user_id, name, pin, submission, columns, rows, wanted_until)
SELECT @uid, s.uid, s.user_id, @name, sqlc.narg(pin), @submission, @columns, @rows, now() + make_interval(secs => @idle_seconds::float8)
FROM turnstead.sessions s WHERE s.uid = @session_uid FOR KEY SHARE
ON CONFLICT (session_uid, name, coalesce(pin, session_uid)) WHERE name <> '' DO UPDATE
SET submission = excluded.submission, starts = p.starts + 1, used_at = now(), wanted_until = excluded.wanted_until,
    wanted_since = CASE WHEN p.wanted_until > now() THEN p.wanted_since ELSE now() END
RETURNING p.uid;

-- name: PreviewUse :exec
UPDATE turnstead.previews
SET used_at = now(), wanted_until = now() + make_interval(secs => @idle_seconds::float8),
    wanted_since = CASE WHEN wanted_until > now() THEN wanted_since ELSE now() END
WHERE uid = @uid;

-- name: PreviewDelete :exec
DELETE FROM turnstead.previews WHERE uid = @uid;

-- The zero uuid stands for no checkpoint.
-- name: PreviewFindTarget :one
SELECT coalesce(turnstead.preview_target(@session_uid::uuid, sqlc.narg(pin)::uuid), '00000000-0000-0000-0000-000000000000')::uuid;

-- name: PreviewListOfSession :many
SELECT uid FROM turnstead.previews WHERE session_uid = @session_uid AND name <> '' ORDER BY created_at;

-- name: PreviewGet :many
SELECT sqlc.embed(p), s.id AS session_id, s.component_id,
       (p.wanted_until > now())::boolean AS is_wanted,
       turnstead.preview_fits(p.uid, @max_previews::integer, @max_running::integer)::boolean AS fits,
       coalesce(turnstead.preview_target(p.session_uid, p.pin), '00000000-0000-0000-0000-000000000000')::uuid AS target,
       c.name AS computer, c.node_id, c.secret, c.incarnation, n.draining
FROM turnstead.previews p
JOIN turnstead.sessions s ON s.uid = p.session_uid
LEFT JOIN turnstead.computers c ON c.session_uid = p.uid AND c.retired_at IS NULL
LEFT JOIN turnstead.nodes n ON n.id = c.node_id
WHERE p.uid = ANY(@uids::uuid[]) ORDER BY p.created_at;

-- Takes those that nobody holds, and that should have a computer or should give one up.
-- name: PreviewClaim :many
UPDATE turnstead.previews p SET epoch = p.epoch + 1, lease_expires_at = now() + make_interval(secs => @lease_seconds::float8)
WHERE p.uid IN (
    SELECT f.uid FROM turnstead.previews f
    WHERE f.lease_expires_at < now() AND f.uid IN (
        SELECT w.uid FROM turnstead.previews w
        WHERE w.wanted_until > now() AND turnstead.preview_fits(w.uid, @max_previews::integer, @max_running::integer)
        UNION ALL
        SELECT c.session_uid FROM turnstead.computers c WHERE c.retired_at IS NULL)
    LIMIT @at_most FOR NO KEY UPDATE SKIP LOCKED)
RETURNING p.uid, p.session_uid, p.epoch;

-- name: PreviewRenew :execrows
UPDATE turnstead.previews SET lease_expires_at = now() + make_interval(secs => @lease_seconds::float8) WHERE uid = @uid AND epoch = @epoch;

-- name: PreviewLock :one
SELECT generation FROM turnstead.previews WHERE uid = @uid AND epoch = @epoch FOR NO KEY UPDATE;

-- name: PreviewSetComputer :exec
UPDATE turnstead.previews SET generation = generation + 1, agent = @agent, report = NULL WHERE uid = @uid;

-- name: PreviewSetReport :exec
UPDATE turnstead.previews SET report = @report WHERE uid = @uid;

-- The collector has kept the checkpoint that was shown before, and is told to look again.
-- name: PreviewSetShown :exec
WITH untidy AS (
    INSERT INTO turnstead.untidy_sessions AS u (session_uid)
    SELECT o.session_uid FROM turnstead.previews o WHERE o.uid = @uid AND o.shown_id IS NOT NULL
    ON CONFLICT (session_uid) DO UPDATE SET moves = u.moves + 1
)
UPDATE turnstead.previews p SET shown_id = sqlc.narg(shown_id) WHERE p.uid = @uid;

-- name: PreviewSetIncarnation :exec
UPDATE turnstead.computers SET incarnation = @incarnation WHERE session_uid = @uid AND retired_at IS NULL;

-- A terminal is over once it is no longer wanted. A preview is kept for longer, so that its URL can wake it.
-- name: PreviewExpire :exec
DELETE FROM turnstead.previews WHERE uid IN (
    SELECT e.uid FROM turnstead.previews e
    WHERE e.wanted_until < now() AND (e.name = '' OR e.wanted_until < now() - make_interval(secs => @keep_seconds::float8))
    LIMIT 256 FOR UPDATE SKIP LOCKED);

-- name: PreviewStopAll :exec
WITH stopped AS (UPDATE turnstead.previews SET wanted_until = least(wanted_until, now()), report = NULL RETURNING uid)
UPDATE turnstead.computers c SET retired_at = now() FROM stopped WHERE c.session_uid = stopped.uid AND c.retired_at IS NULL;

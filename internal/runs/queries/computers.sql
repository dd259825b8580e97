-- name: ComputerCreate :exec
WITH binding AS (
    UPDATE turnstead.bindings b SET generation = @generation WHERE b.session_uid = @session_uid
)
INSERT INTO turnstead.computers (name, session_uid, session_id, generation, provider, node_id, location, settings, secret, disk)
VALUES (@name, @session_uid, @session_id, @generation, @provider, @node_id, @location, @settings, @secret, sqlc.narg(disk));

-- name: ComputerRetire :execrows
UPDATE turnstead.computers SET retired_at = now() WHERE session_uid = @session_uid AND retired_at IS NULL;

-- A computer gets no warm time while another user's run waits for a place. Its session's
-- next run must then ask for one too, so a backlog cannot keep the place for ever.
-- name: ComputerKeepWarm :exec
UPDATE turnstead.computers c
SET warm_until = CASE
    WHEN EXISTS (SELECT FROM turnstead.tickets t
                 WHERE t.ready IS TRUE AND t.awaited_provider <> '' AND t.awaited_provider = c.provider AND t.user_id <> @user_id
                   -- A run that its user's limit holds back would not take the place.
                   AND (sqlc.arg(max_per_user)::integer = 0 OR t.user_id = '' OR t.priority = 0 OR sqlc.arg(max_per_user)::integer > (
                       SELECT count(*) FROM turnstead.tickets a WHERE a.user_id = t.user_id AND a.status IN ('running', 'paused'))))
    THEN now() ELSE clock_timestamp() + make_interval(secs => @warm_seconds::float8) END
WHERE c.session_uid = @session_uid AND c.retired_at IS NULL;

-- Locks the sessions of the idle computers that are due, or of all, and passes over those that are locked.
-- name: ComputerLockIdle :many
SELECT s.uid
FROM turnstead.computers c
JOIN turnstead.sessions s ON s.uid = c.session_uid
JOIN turnstead.bindings b ON b.session_uid = c.session_uid
JOIN turnstead.nodes n ON n.id = c.node_id
WHERE c.retired_at IS NULL AND b.phase = 'idle' AND (c.warm_until < now() OR n.draining OR @every_one::boolean)
ORDER BY c.warm_until
LIMIT @at_most
FOR NO KEY UPDATE OF s SKIP LOCKED;

-- name: ComputerRetireIdle :execrows
WITH idle AS (
    SELECT b.session_uid FROM turnstead.bindings b
    WHERE b.session_uid = ANY(@session_uids::uuid[]) AND b.phase = 'idle' FOR NO KEY UPDATE
)
UPDATE turnstead.computers c SET retired_at = now() FROM idle WHERE c.session_uid = idle.session_uid AND c.retired_at IS NULL;

-- Retires the computer of the preview that is next to give way on these nodes. That is the one
-- used longest ago, of the user who has the most. Terminals go last, since they cannot come back.
-- name: ComputerRetirePreview :one
UPDATE turnstead.computers SET retired_at = now() WHERE name = (
    SELECT c.name FROM turnstead.computers c JOIN turnstead.previews p ON p.uid = c.session_uid
    WHERE c.retired_at IS NULL AND c.node_id = ANY(@node_ids::text[])
    ORDER BY p.name = '', (SELECT count(*) FROM turnstead.previews o WHERE o.user_id = p.user_id AND o.wanted_until > now()) DESC, p.used_at
    LIMIT 1 FOR NO KEY UPDATE OF c SKIP LOCKED)
RETURNING node_id;

-- Lists those whose node can be reached, of one session or of all.
-- name: ComputerListRetired :many
SELECT c.name, c.provider, c.node_id FROM turnstead.computers c
WHERE c.retired_at IS NOT NULL AND (c.session_uid = sqlc.narg(session_uid) OR sqlc.narg(session_uid) IS NULL)
  AND EXISTS (SELECT FROM turnstead.node_servers v WHERE v.node_id = c.node_id AND v.expires_at > now())
ORDER BY c.retired_at LIMIT 256;

-- name: ComputerForget :exec
DELETE FROM turnstead.computers WHERE name = @name AND retired_at IS NOT NULL;

-- Lists the nodes that take new computers, emptiest first. is_contested is the same in
-- every row, and says whether any run waits for a place on the provider.
-- name: NodeListOpen :many
SELECT n.id,
       (n.capacity - (SELECT count(*) FROM turnstead.computers c WHERE c.node_id = n.id AND c.retired_at IS NULL))::integer AS room,
       (SELECT count(*) FROM turnstead.computers c
        WHERE c.node_id = n.id AND c.retired_at IS NULL
          AND (SELECT b.phase FROM turnstead.bindings b WHERE b.session_uid = c.session_uid) = 'idle')::integer AS idle,
       (SELECT count(*) FROM turnstead.computers c JOIN turnstead.previews p ON p.uid = c.session_uid
        WHERE c.node_id = n.id AND c.retired_at IS NULL)::integer AS previews,
       (SELECT count(*) FROM turnstead.computers c WHERE c.node_id = n.id AND c.retired_at IS NULL AND c.spare)::integer AS spares,
       EXISTS (SELECT FROM turnstead.tickets t
               WHERE t.ready IS TRUE AND t.awaited_provider <> '' AND t.awaited_provider = @provider) AS is_contested
FROM turnstead.nodes n
WHERE n.provider = @provider AND NOT n.draining
  AND EXISTS (SELECT FROM turnstead.node_servers v WHERE v.node_id = n.id AND v.expires_at > now())
ORDER BY room DESC, n.id;

-- name: NodeListServers :many
SELECT address FROM turnstead.node_servers WHERE node_id = @node_id AND expires_at > now();

-- name: NodeListAllServers :many
SELECT DISTINCT address FROM turnstead.node_servers WHERE expires_at > now();

-- name: NodeSetDraining :exec
UPDATE turnstead.nodes SET draining = @draining WHERE id = @id;

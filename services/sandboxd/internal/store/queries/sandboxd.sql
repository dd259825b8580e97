-- name: ComputerGet :one
SELECT c.session_id, c.generation, c.provider, c.node_id, c.location, c.secret, c.spare, (c.retired_at IS NOT NULL)::boolean AS retired,
       EXISTS (SELECT FROM turnstead.previews p WHERE p.uid = c.session_uid) AS throwaway,
       coalesce(d.name, '')::text AS disk, coalesce(d.base, '')::text AS disk_base, (d.checkpoint_id IS NOT NULL)::boolean AS disk_is_parked,
       coalesce(d.session_uid <> c.session_uid, false)::boolean AS disk_is_base
FROM turnstead.computers c LEFT JOIN turnstead.disks d ON d.name = c.disk WHERE c.name = $1;

-- name: ComputerProviders :many
SELECT provider FROM turnstead.computers
UNION
SELECT n.provider FROM turnstead.disks d JOIN turnstead.nodes n ON n.id = d.node_id;

-- name: ComputerIsIdle :one
-- No row means that the computer is retired or gone. A preview's has no binding, and is never idle.
SELECT (b.phase IS NOT DISTINCT FROM 'idle' AND NOT EXISTS (
    SELECT FROM turnstead.tickets t WHERE t.session_uid = c.session_uid AND t.ended_at IS NULL
))::boolean AS idle
FROM turnstead.computers c LEFT JOIN turnstead.bindings b USING (session_uid)
WHERE c.name = $1 AND c.retired_at IS NULL;

-- name: ComputerExecution :one
-- No row means that no execution is live on the computer. A binding has an agent from its first turn on, or its clone or setup.
SELECT b.session_uid, b.run_id, b.agent, s.user_id, c.secret
FROM turnstead.computers c JOIN turnstead.bindings b USING (session_uid) JOIN turnstead.sessions s ON s.uid = b.session_uid
WHERE c.name = $1 AND c.retired_at IS NULL AND (b.phase = 'started' OR b.agent IS NOT NULL);

-- name: ComputerPreview :one
-- No row means that the computer is no preview's or terminal's.
SELECT p.uid, p.session_uid, p.agent, p.user_id, c.secret
FROM turnstead.computers c JOIN turnstead.previews p ON p.uid = c.session_uid
WHERE c.name = $1 AND c.retired_at IS NULL;

-- name: ComputersCurrent :many
SELECT name FROM turnstead.computers WHERE name = ANY(@names::text[]) AND retired_at IS NULL;

-- name: ComputersLive :many
SELECT c.name
FROM turnstead.computers c JOIN turnstead.bindings b USING (session_uid)
WHERE c.node_id = $1 AND c.retired_at IS NULL AND (b.phase = 'started' OR b.agent IS NOT NULL);

-- name: ComputersWritingToDisk :many
-- These have a disk, and a run or a preview that may be writing to it.
SELECT c.name FROM turnstead.computers c LEFT JOIN turnstead.bindings b USING (session_uid)
WHERE c.node_id = $1 AND c.retired_at IS NULL AND c.disk IS NOT NULL
  AND (b.phase = 'started' OR b.agent IS NOT NULL OR EXISTS (SELECT FROM turnstead.previews p WHERE p.uid = c.session_uid));

-- name: DisksNeeded :many
-- A retired disk is needed until the last computer that has it is retired, and the last disk over it is gone.
SELECT d.name FROM turnstead.disks d
WHERE d.name = ANY(@names::text[]) AND (
    d.retired_at IS NULL
    OR EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name AND c.retired_at IS NULL)
    OR EXISTS (SELECT FROM turnstead.disks o WHERE o.base = d.name));

-- name: SpendingAdmit :execrows
-- No row means that the run has reached its limit.
INSERT INTO turnstead.spending AS s (session_uid, run_id, tokens) VALUES (@session_uid, @run_id, @tokens)
ON CONFLICT (session_uid, run_id) DO UPDATE SET tokens = s.tokens + excluded.tokens WHERE s.tokens < @max_tokens::bigint;

-- name: SpendingAdjust :exec
UPDATE turnstead.spending SET tokens = tokens + @tokens WHERE session_uid = @session_uid AND run_id = @run_id;

-- name: NodeServe :exec
WITH node AS (
    INSERT INTO turnstead.nodes (id, provider, name, capacity) VALUES (@id, @provider, @name, @capacity)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, capacity = excluded.capacity
    RETURNING id
)
INSERT INTO turnstead.node_servers (node_id, address, expires_at)
SELECT node.id, @address::text, now() + make_interval(secs => @lease_seconds::float8) FROM node
ON CONFLICT (node_id, address) DO UPDATE SET expires_at = excluded.expires_at;

-- name: NodeRenew :execrows
UPDATE turnstead.node_servers SET expires_at = now() + make_interval(secs => @lease_seconds::float8)
WHERE node_id = @node_id AND address = @address;

-- name: DiskCreate :exec
INSERT INTO turnstead.disks (name, session_uid, node_id, base, limit_bytes, parked_seconds)
VALUES (@name, @session_uid, @node_id, sqlc.narg(base), @limit_bytes, @parked_seconds);

-- Lists the disks of a session or a cached setup, those with the newest files first. One
-- that is being filled, or whose checkpoint has been collected, has no checkpoint_id here.
-- name: DiskListOwned :many
SELECT d.name, d.node_id, d.limit_bytes, d.stamp, c.id AS checkpoint_id
FROM turnstead.disks d LEFT JOIN turnstead.checkpoints c ON c.id = d.checkpoint_id
WHERE d.session_uid = @session_uid AND d.retired_at IS NULL
ORDER BY c.created_at DESC, d.name;

-- name: DiskUse :exec
UPDATE turnstead.disks SET parked_at = NULL, parked_seconds = @parked_seconds WHERE name = @name;

-- Records what the disk of a session's computer holds.
-- name: DiskStamp :exec
UPDATE turnstead.disks d SET checkpoint_id = @checkpoint_id, stamp = @stamp, parked_at = NULL
FROM turnstead.computers c WHERE c.session_uid = @session_uid AND c.retired_at IS NULL AND d.name = c.disk;

-- Gives the disk of a session's computer to a cached setup, unless that has one on the node. A computer
-- that was placed for the session's own work keeps its disk if the run might not get its place back.
-- name: DiskGiveToSetup :execrows
UPDATE turnstead.disks d SET session_uid = @setup_uid, checkpoint_id = @checkpoint_id, stamp = @stamp
FROM turnstead.computers c JOIN turnstead.nodes n ON n.id = c.node_id
WHERE c.session_uid = @session_uid AND c.retired_at IS NULL AND d.name = c.disk AND d.base IS NULL
  AND (d.session_uid = @setup_uid OR (
      NOT n.draining
      AND n.capacity >= (SELECT count(*) FROM turnstead.computers h WHERE h.node_id = n.id AND h.retired_at IS NULL)
      AND NOT EXISTS (SELECT FROM turnstead.tickets t WHERE t.ready IS TRUE AND t.awaited_provider <> '' AND t.awaited_provider = c.provider)))
  AND NOT EXISTS (SELECT FROM turnstead.disks o WHERE o.session_uid = @setup_uid AND o.node_id = d.node_id AND o.retired_at IS NULL AND o.name <> d.name);

-- name: DiskRetire :execrows
UPDATE turnstead.disks SET retired_at = now() WHERE name = ANY(@names::text[]) AND retired_at IS NULL;

-- name: DiskMarkParked :exec
UPDATE turnstead.disks SET parked_at = now() WHERE name IN (
    SELECT d.name FROM turnstead.disks d
    WHERE d.parked_at IS NULL AND d.retired_at IS NULL
      AND NOT EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name AND c.retired_at IS NULL)
    FOR NO KEY UPDATE SKIP LOCKED);

-- Lists the disks with no computer that are of no use, are past their time, or do not fit their node.
-- A node keeps each user's newest first, so that one user's many cannot push out the others' few.
-- A cached setup's disk stays while another lies over it.
-- name: DiskListDue :many
WITH unused AS (
    SELECT d.name, d.node_id, d.parked_at, s.user_id, k.size_bytes,
           k.id IS NULL OR n.draining OR @every_one::boolean
               OR coalesce(d.parked_at, now()) + make_interval(secs => d.parked_seconds) <= now() AS is_over
    FROM turnstead.disks d
    JOIN turnstead.nodes n ON n.id = d.node_id
    LEFT JOIN turnstead.checkpoints k ON k.id = d.checkpoint_id
    LEFT JOIN turnstead.sessions s ON s.uid = k.session_uid
    WHERE d.retired_at IS NULL AND NOT EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name AND c.retired_at IS NULL)
), by_user AS (
    SELECT *, sum(size_bytes) OVER (PARTITION BY node_id, user_id ORDER BY parked_at DESC, name) AS user_bytes
    FROM unused WHERE NOT is_over AND size_bytes <= @max_bytes::bigint
), by_node AS (
    SELECT name, sum(size_bytes) OVER (PARTITION BY node_id ORDER BY user_bytes, parked_at DESC, name) AS node_bytes FROM by_user
)
SELECT u.name FROM unused u
WHERE u.name NOT IN (SELECT b.name FROM by_node b WHERE b.node_bytes <= @max_bytes::bigint)
  AND NOT EXISTS (SELECT FROM turnstead.disks o WHERE o.base = u.name AND o.retired_at IS NULL);

-- Lists those whose node can be reached, and that nothing uses any more.
-- name: DiskListRetired :many
SELECT d.name, d.node_id FROM turnstead.disks d
WHERE d.retired_at IS NOT NULL
  AND NOT EXISTS (SELECT FROM turnstead.computers c WHERE c.disk = d.name)
  AND NOT EXISTS (SELECT FROM turnstead.disks o WHERE o.base = d.name)
  AND EXISTS (SELECT FROM turnstead.node_servers v WHERE v.node_id = d.node_id AND v.expires_at > now())
ORDER BY d.retired_at LIMIT 256;

-- name: DiskForget :exec
DELETE FROM turnstead.disks WHERE name = @name AND retired_at IS NOT NULL;

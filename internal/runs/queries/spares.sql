-- Keeps the oldest so many spares with these settings for a while longer, and returns them.
-- name: SpareRenew :many
UPDATE turnstead.computers c SET warm_until = now() + make_interval(secs => @seconds::float8)
WHERE c.name IN (
    SELECT s.name FROM turnstead.computers s
    WHERE s.spare AND s.retired_at IS NULL AND s.settings = @settings
      AND EXISTS (SELECT FROM turnstead.node_servers v WHERE v.node_id = s.node_id AND v.expires_at > now())
    ORDER BY s.created_at LIMIT @at_most FOR NO KEY UPDATE SKIP LOCKED)
RETURNING c.name, c.node_id, c.incarnation;

-- name: SpareCount :one
SELECT count(*)::integer FROM turnstead.computers s
WHERE s.spare AND s.retired_at IS NULL AND s.settings = @settings
  AND EXISTS (SELECT FROM turnstead.node_servers v WHERE v.node_id = s.node_id AND v.expires_at > now());

-- name: SpareMark :exec
UPDATE turnstead.computers SET spare = true, warm_until = now() + make_interval(secs => @seconds::float8) WHERE name = @name;

-- name: SpareSetReady :exec
UPDATE turnstead.computers SET incarnation = @incarnation WHERE name = @name AND spare;

-- Makes a spare a session's computer, with its disk. It is no spare afterwards, so no other can take it.
-- One that is still starting is taken too, since it is ready sooner than a new one.
-- name: SpareTake :one
WITH taken AS (
    UPDATE turnstead.computers c
    SET spare = false, session_uid = @session_uid, session_id = @session_id, generation = @generation, warm_until = NULL, incarnation = ''
    WHERE c.name = (
        SELECT s.name FROM turnstead.computers s
        WHERE s.spare AND s.retired_at IS NULL AND s.settings = @settings AND s.node_id = ANY(@node_ids::text[])
        ORDER BY s.incarnation = '', s.created_at LIMIT 1 FOR NO KEY UPDATE)
    RETURNING c.name, c.node_id, c.secret, c.disk
), disk AS (
    UPDATE turnstead.disks d SET session_uid = @session_uid, parked_seconds = @parked_seconds FROM taken WHERE d.name = taken.disk
), binding AS (
    UPDATE turnstead.bindings b SET generation = @generation FROM taken WHERE b.session_uid = @session_uid
)
SELECT name, node_id, secret, disk FROM taken;

-- name: SpareRetire :execrows
UPDATE turnstead.computers SET retired_at = now() WHERE name = @name AND spare AND retired_at IS NULL;

-- Retires a spare on one of these nodes, of the settings that have the most.
-- name: SpareRetireNext :one
UPDATE turnstead.computers SET retired_at = now() WHERE name = (
    SELECT c.name FROM turnstead.computers c
    WHERE c.spare AND c.retired_at IS NULL AND c.node_id = ANY(@node_ids::text[])
    ORDER BY (SELECT count(*) FROM turnstead.computers o WHERE o.spare AND o.retired_at IS NULL AND o.settings = c.settings) DESC, c.created_at DESC
    LIMIT 1 FOR NO KEY UPDATE OF c)
RETURNING node_id;

-- Retires those that no coordinator wants, that are old or on a node that is draining, or all.
-- name: SpareRetireDue :execrows
UPDATE turnstead.computers SET retired_at = now() WHERE name IN (
    SELECT c.name FROM turnstead.computers c JOIN turnstead.nodes n ON n.id = c.node_id
    WHERE c.spare AND c.retired_at IS NULL
      AND (c.warm_until < now() OR c.created_at < now() - make_interval(secs => @max_age_seconds::float8) OR n.draining OR @every_one::boolean)
    ORDER BY c.name FOR NO KEY UPDATE OF c);

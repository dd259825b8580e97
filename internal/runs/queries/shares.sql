-- The queries that divide slots and computers among users. Runs with no user count as one user.

-- Locks the sessions of the tickets that are next to be claimed, and passes over those that are locked.
--
-- Executions that await adoption come first. The others go by their priority, then by how
-- many runs their user would have going, and then by whose last run ended longest ago.
-- The query steps from user to user through an index, and reads only the front of each
-- one's line. That front is longer than at_most, since other claims may have locked a part.
-- name: TicketLockNext :many
WITH RECURSIVE users AS (
    SELECT (SELECT t.user_id FROM turnstead.tickets t WHERE t.ready IS TRUE AND t.priority > 0 ORDER BY t.user_id LIMIT 1) AS id
    UNION ALL
    SELECT (SELECT t.user_id FROM turnstead.tickets t WHERE t.ready IS TRUE AND t.priority > 0 AND t.user_id > users.id ORDER BY t.user_id LIMIT 1)
    FROM users WHERE users.id IS NOT NULL
), standings AS MATERIALIZED (
    SELECT users.id,
           (SELECT count(*) FROM turnstead.tickets t WHERE t.user_id = users.id AND t.status IN ('running', 'paused')) AS active,
           (SELECT t.ended_at FROM turnstead.tickets t
            WHERE t.user_id = users.id AND t.status IN ('completed', 'failed', 'cancelled') ORDER BY t.ended_at DESC LIMIT 1) AS last_ended
    FROM users WHERE users.id IS NOT NULL
), candidates AS (
    (SELECT t.run_id, t.session_uid, true AS is_adoption, 0 AS run_priority, 0::bigint AS would_have, NULL::timestamptz AS last_ended, t.available_at
     FROM turnstead.tickets t WHERE t.ready AND t.priority = 0 AND t.available_at <= now()
     ORDER BY t.available_at LIMIT sqlc.arg(at_most)::integer + 64)
    UNION ALL
    SELECT line.run_id, line.session_uid, false, line.run_priority, standings.active + line.place, standings.last_ended, line.available_at
    FROM standings, LATERAL (
        SELECT t.run_id, t.session_uid, t.run_priority, t.available_at,
               row_number() OVER (ORDER BY t.run_priority DESC, t.available_at ROWS UNBOUNDED PRECEDING) AS place
        FROM turnstead.tickets t WHERE t.ready IS TRUE AND t.priority > 0 AND t.user_id = standings.id AND t.available_at <= now()
        ORDER BY t.run_priority DESC, t.available_at LIMIT sqlc.arg(at_most)::integer + 64) AS line
    WHERE sqlc.arg(max_per_user)::integer = 0 OR standings.id = '' OR standings.active + line.place <= sqlc.arg(max_per_user)::integer
), ordered AS MATERIALIZED (
    SELECT c.run_id, c.session_uid FROM candidates c
    ORDER BY c.is_adoption DESC, c.run_priority DESC, c.would_have, c.last_ended NULLS FIRST, c.available_at
)
SELECT ordered.run_id::uuid AS run_id, ordered.session_uid::uuid AS session_uid
FROM ordered, LATERAL (SELECT s.uid FROM turnstead.sessions s WHERE s.uid = ordered.session_uid FOR NO KEY UPDATE SKIP LOCKED) AS locked
LIMIT sqlc.arg(at_most)::integer;

-- Counts the runs that wait for a place on a provider, and have a better claim to one than this
-- run. The order is that of TicketLockNext, but counts only the runs that have their computer.
-- name: TicketCountAheadForPlace :one
WITH contenders AS (
    SELECT t.run_id, t.user_id, t.run_priority, t.priority = 0 AS is_adoption FROM turnstead.tickets t
    WHERE t.ready IS TRUE AND t.awaited_provider <> '' AND t.awaited_provider = @provider
    UNION ALL
    SELECT t.run_id, t.user_id, t.run_priority, t.priority = 0 FROM turnstead.tickets t WHERE t.run_id = @run_id
), standings AS MATERIALIZED (
    SELECT u.user_id,
           (SELECT count(*) FROM turnstead.tickets t
            WHERE t.user_id = u.user_id AND t.status IN ('running', 'paused')
              AND EXISTS (SELECT FROM turnstead.computers c WHERE c.session_uid = t.session_uid AND c.retired_at IS NULL)) AS placed,
           (SELECT t.ended_at FROM turnstead.tickets t
            WHERE t.user_id = u.user_id AND t.status IN ('completed', 'failed', 'cancelled') ORDER BY t.ended_at DESC LIMIT 1) AS last_ended
    FROM (SELECT DISTINCT contenders.user_id FROM contenders) AS u
), ranked AS (
    SELECT c.run_id = @run_id AS is_asking, rank() OVER (ORDER BY c.is_adoption DESC, c.run_priority DESC, s.placed, s.last_ended NULLS FIRST) AS place
    FROM contenders c JOIN standings s ON s.user_id = c.user_id
    -- A run that its user's limit holds back would not take the place.
    WHERE c.run_id = @run_id OR c.is_adoption OR c.user_id = '' OR sqlc.arg(max_per_user)::integer = 0 OR s.placed < sqlc.arg(max_per_user)::integer
)
SELECT (place - 1)::integer FROM ranked WHERE is_asking;

-- Locks the session of the idle computer that is next to give way on these nodes. That is the one nearest
-- its expiry, of the user who would hold the most computers once the asking user has one more.
-- name: ComputerLockNextToGo :one
WITH holdings AS (
    SELECT o.user_id, count(*) + (o.user_id = @asking_user)::integer AS computers
    FROM turnstead.computers h LEFT JOIN turnstead.previews p ON p.uid = h.session_uid
    JOIN turnstead.sessions o ON o.uid = coalesce(p.session_uid, h.session_uid)
    WHERE h.retired_at IS NULL AND h.node_id = ANY(@node_ids::text[]) GROUP BY o.user_id
)
SELECT s.uid, c.node_id
FROM turnstead.computers c
JOIN turnstead.sessions s ON s.uid = c.session_uid
JOIN turnstead.bindings b ON b.session_uid = c.session_uid
JOIN holdings ON holdings.user_id = s.user_id
WHERE c.retired_at IS NULL AND b.phase = 'idle' AND c.node_id = ANY(@node_ids::text[])
ORDER BY c.warm_until <= now() DESC, holdings.computers DESC, c.warm_until
LIMIT 1
FOR NO KEY UPDATE OF s SKIP LOCKED;

-- Says what holds up each of these runs.
-- name: TicketListWaits :many
SELECT t.run_id, t.status, t.awaited_provider, (t.available_at > clock_timestamp())::boolean AS is_delayed,
       coalesce((SELECT h.run_id FROM turnstead.tickets h WHERE h.session_uid = t.session_uid AND h.ended_at IS NULL ORDER BY h.session_seq LIMIT 1), t.run_id)::uuid AS head,
       (sqlc.arg(max_per_user)::integer > 0 AND t.user_id <> '' AND sqlc.arg(max_per_user)::integer <= (
           SELECT count(*) FROM turnstead.tickets a WHERE a.user_id = t.user_id AND a.status IN ('running', 'paused')))::boolean AS is_at_limit,
       (t.awaited_provider <> '' AND EXISTS (
           SELECT FROM turnstead.nodes n JOIN turnstead.node_servers v ON v.node_id = n.id
           WHERE n.provider = t.awaited_provider AND NOT n.draining AND v.expires_at > now()))::boolean AS has_node
FROM turnstead.tickets t WHERE t.run_id = ANY(@run_ids::uuid[]);

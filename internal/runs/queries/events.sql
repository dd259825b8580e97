-- Passes over the sessions that are locked. Runs and bindings are read as they are once locked.
-- name: EventLockLogs :many
WITH free AS MATERIALIZED (
    SELECT s.uid FROM turnstead.sessions s WHERE s.uid = ANY(@session_uids::uuid[]) FOR NO KEY UPDATE SKIP LOCKED
)
SELECT r.id, r.event_count, r.event_bytes, b.epoch, b.turn, b.turn_seq
FROM free JOIN turnstead.bindings b ON b.session_uid = free.uid JOIN turnstead.runs r ON r.id = b.run_id
WHERE b.session_uid = ANY(@session_uids::uuid[])
FOR NO KEY UPDATE OF r, b;

-- name: EventAppend :exec
WITH log AS (
    SELECT unnest(@log_runs::uuid[]) AS run_id, unnest(@log_sessions::uuid[]) AS session_uid,
           unnest(@counts::integer[]) AS event_count, unnest(@sizes::bigint[]) AS event_bytes, unnest(@seqs::bigint[]) AS turn_seq
), run AS (
    UPDATE turnstead.runs r SET event_count = log.event_count, event_bytes = log.event_bytes FROM log
    WHERE r.id = log.run_id AND r.id = ANY(@log_runs::uuid[])
), binding AS (
    UPDATE turnstead.bindings b SET turn_seq = log.turn_seq FROM log
    WHERE b.session_uid = log.session_uid AND b.session_uid = ANY(@log_sessions::uuid[])
)
INSERT INTO turnstead.events (run_id, index, payload)
SELECT unnest(@run_ids::uuid[]), unnest(@indexes::integer[]), unnest(@payloads::bytea[]);

-- name: EventAppendOne :exec
WITH run AS (
    UPDATE turnstead.runs r SET event_count = r.event_count + 1 WHERE r.id = @run_id RETURNING r.id, r.event_count
)
INSERT INTO turnstead.events (run_id, index, payload) SELECT run.id, run.event_count - 1, @payload::bytea FROM run;

-- Returns one event at least, and then stops short of max_bytes.
-- name: EventList :many
SELECT page.index, page.payload FROM (
    SELECT e.index, e.payload, sum(octet_length(e.payload)) OVER (ORDER BY e.index) - octet_length(e.payload) AS bytes_before
    FROM turnstead.events e
    WHERE e.run_id = @run_id AND e.index >= @first AND e.index < @beyond
) AS page
WHERE page.bytes_before < @max_bytes::bigint
ORDER BY page.index;

-- Returns a row for each position whose run exists, with the events there, up to a gap
-- or max_bytes. The subqueries hide the arrays' lengths, so that one plan serves for all.
-- name: EventListUpdates :many
SELECT w.position, r.event_count, (r.ended_at IS NOT NULL)::boolean AS ended, (r.status = 'paused')::boolean AS paused, ARRAY(
    SELECT page.payload FROM (
        SELECT e.index, e.payload, sum(octet_length(e.payload)) OVER so_far AS bytes, count(*) OVER so_far AS number
        FROM turnstead.events e
        WHERE e.run_id = w.run_id AND e.index >= w.first AND e.index < w.first + 32::bigint
        WINDOW so_far AS (ORDER BY e.index)
    ) AS page
    WHERE page.bytes <= @max_bytes::bigint AND page.index = w.first + page.number - 1 ORDER BY page.index
)::bytea[] AS payloads
FROM (
    SELECT unnest((SELECT @run_ids::uuid[])) AS run_id, unnest((SELECT @firsts::integer[])) AS first,
           generate_subscripts((SELECT @firsts::integer[]), 1)::integer AS position
) AS w
JOIN LATERAL (SELECT u.event_count, u.ended_at, u.status FROM turnstead.runs u WHERE u.id = w.run_id LIMIT 1) AS r ON true;

-- Keeps each run's last event, which says how it ended.
-- name: EventDeleteOld :execrows
WITH old AS (
    SELECT r.id, r.event_count FROM turnstead.ended_logs l JOIN turnstead.runs r ON r.id = l.run_id
    WHERE l.ended_at < now() - make_interval(secs => @age_seconds::float8) AND r.ended_at IS NOT NULL
    LIMIT @at_most FOR NO KEY UPDATE OF r SKIP LOCKED
), deleted AS (
    DELETE FROM turnstead.events e USING old WHERE e.run_id = old.id AND e.index < old.event_count - 1
), run AS (
    UPDATE turnstead.runs r SET first_event = old.event_count - 1 FROM old WHERE r.id = old.id
)
DELETE FROM turnstead.ended_logs l USING old WHERE l.run_id = old.id;

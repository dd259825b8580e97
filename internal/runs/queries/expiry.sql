-- Lists sessions with no use, no open run and no upload in progress, longest idle
-- first.
-- name: SessionListIdle :many
SELECT s.uid FROM turnstead.sessions s
WHERE s.updated_at < now() - make_interval(secs => @idle_seconds::float8)
    AND NOT EXISTS (SELECT FROM turnstead.runs r WHERE r.session_uid = s.uid
        AND (r.ended_at IS NULL OR r.ended_at >= now() - make_interval(secs => @idle_seconds::float8)))
    AND NOT EXISTS (SELECT FROM turnstead.packs p WHERE p.session_uid = s.uid AND p.size_bytes = 0 AND p.condemned_at IS NULL)
ORDER BY s.updated_at LIMIT 100;

-- name: SessionIsIdle :one
SELECT EXISTS (
    SELECT FROM turnstead.sessions s
    WHERE s.uid = @uid AND s.updated_at < now() - make_interval(secs => @idle_seconds::float8)
        AND NOT EXISTS (SELECT FROM turnstead.runs r WHERE r.session_uid = s.uid
            AND (r.ended_at IS NULL OR r.ended_at >= now() - make_interval(secs => @idle_seconds::float8))));

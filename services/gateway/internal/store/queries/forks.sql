-- Lists the row of a session that is a fork, and then the newest of those that are forks of it.
-- name: ForkList :many
SELECT s.id AS session_id, s.name, o.id AS origin_id, f.checkpoint_id, s.created_at, (f.session_uid = @uid)::boolean AS is_own
FROM turnstead.forks f JOIN turnstead.sessions s ON s.uid = f.session_uid JOIN turnstead.sessions o ON o.uid = f.origin_uid
WHERE f.session_uid = @uid OR f.origin_uid = @uid
ORDER BY is_own DESC, s.created_at DESC LIMIT 201;

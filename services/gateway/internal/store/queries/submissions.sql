-- name: SubmissionGet :one
SELECT r.submission, s.id AS session_id, s.component_id, s.user_id
FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid
WHERE r.id = $1;

-- name: SubmissionGetLast :one
SELECT submission FROM turnstead.runs WHERE session_uid = @session_uid ORDER BY session_seq DESC LIMIT 1;

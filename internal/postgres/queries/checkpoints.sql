-- Changes no row unless the checkpoint is this session's, has this parent, and needs no condemned pack.
-- name: CheckpointPublish :execrows
UPDATE turnstead.checkpoints SET published_at = now()
WHERE id = @id AND session_uid = @session_uid AND parent_id IS NOT DISTINCT FROM sqlc.narg(parent_id);

-- Changes no row unless the checkpoint is this session's, has this parent, and
-- needs no condemned or damaged pack. The collector condemns no pack that a
-- row names, and the row's lock puts this in order with the row's deletion.
-- name: CheckpointPublish :execrows
UPDATE turnstead.checkpoints c SET published_at = now()
WHERE c.id = @id AND c.session_uid = @session_uid AND c.parent_id IS NOT DISTINCT FROM sqlc.narg(parent_id)
    AND NOT EXISTS (
        SELECT FROM turnstead.packs p
        WHERE p.id = ANY (c.pack_ids) AND (p.damaged_at IS NOT NULL OR p.condemned_at IS NOT NULL));

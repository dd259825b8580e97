-- name: SessionGetPreparation :one
SELECT s.preparation, b.checkpoint_id FROM turnstead.sessions s JOIN turnstead.bindings b ON b.session_uid = s.uid WHERE s.uid = @uid;

-- name: SessionSetPreparation :exec
UPDATE turnstead.sessions SET preparation = @preparation WHERE uid = @uid;

-- The phase stays `claimed`, so a holder that adopts the execution begins again on a new computer.
-- name: BindingBeginStage :exec
WITH disk AS (
    UPDATE turnstead.disks d SET checkpoint_id = NULL, stamp = NULL
    FROM turnstead.computers c WHERE c.session_uid = @session_uid AND c.retired_at IS NULL AND d.name = c.disk
), run AS (
    UPDATE turnstead.runs r SET started_at = coalesce(started_at, clock_timestamp()) WHERE r.id = @run_id
)
UPDATE turnstead.bindings b SET agent = @agent, turn_seq = 0 WHERE b.session_uid = @session_uid;

-- Makes a checkpoint that a run has published into an import, and the recovery point.
-- name: BindingAdoptImport :exec
WITH checkpoint AS (
    UPDATE turnstead.checkpoints c SET origin = 'import', run_id = NULL, base_id = c.id WHERE c.id = @checkpoint_id RETURNING c.id, c.conversations
)
UPDATE turnstead.bindings b SET checkpoint_id = checkpoint.id, conversations = checkpoint.conversations
FROM checkpoint WHERE b.session_uid = @session_uid;

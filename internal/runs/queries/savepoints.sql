-- Changes no row unless the checkpoint could be published: see CheckpointPublish.
-- name: CheckpointMarkSavepoint :execrows
UPDATE turnstead.checkpoints c SET savepoint = true
WHERE c.id = @id AND c.session_uid = @session_uid AND c.parent_id IS NOT DISTINCT FROM sqlc.narg(parent_id)
    AND NOT EXISTS (
        SELECT FROM turnstead.packs p
        WHERE p.id = ANY (c.pack_ids) AND (p.damaged_at IS NOT NULL OR p.condemned_at IS NOT NULL));

-- name: SavepointPut :exec
INSERT INTO turnstead.savepoints (run_id, first_run_id, checkpoint_id, execution_id, event_count, position)
VALUES (@run_id, @run_id, @checkpoint_id, @execution_id, @event_count, @position)
ON CONFLICT (run_id) DO UPDATE
SET checkpoint_id = excluded.checkpoint_id, execution_id = excluded.execution_id, event_count = excluded.event_count,
    position = excluded.position, created_at = excluded.created_at;

-- name: SavepointGet :one
SELECT sqlc.embed(s), c.parent_id FROM turnstead.savepoints s JOIN turnstead.checkpoints c ON c.id = s.checkpoint_id
WHERE s.run_id = @run_id;

-- name: SavepointList :many
SELECT run_id, checkpoint_id, event_count, created_at FROM turnstead.savepoints WHERE run_id = ANY(@run_ids::uuid[]);

-- Lists the savepoints of a run and of all that are related to it by resumes.
-- name: SavepointListRelated :many
SELECT related.run_id, related.position
FROM turnstead.savepoints own JOIN turnstead.savepoints related ON related.first_run_id = own.first_run_id
WHERE own.run_id = @run_id;

-- name: SavepointSetPosition :exec
UPDATE turnstead.savepoints SET position = @position WHERE run_id = @run_id;

-- name: SavepointTakeUp :exec
UPDATE turnstead.savepoints SET execution_id = @execution_id, event_count = @event_count WHERE run_id = @run_id;

-- name: SavepointShare :exec
WITH shared AS (
    INSERT INTO turnstead.savepoints (run_id, first_run_id, checkpoint_id, event_count, position, created_at)
    SELECT @run_id::uuid, s.first_run_id, s.checkpoint_id, 0, @position::bytea, s.created_at
    FROM turnstead.savepoints s WHERE s.run_id = @from_run_id
    RETURNING run_id
)
INSERT INTO turnstead.saved_turns (run_id, turn, record)
SELECT shared.run_id, t.turn, t.record FROM shared, turnstead.saved_turns t WHERE t.run_id = @from_run_id;

-- name: SavepointDelete :exec
DELETE FROM turnstead.savepoints WHERE run_id = @run_id;

-- name: SavedTurnDeleteFrom :exec
DELETE FROM turnstead.saved_turns WHERE run_id = @run_id AND turn >= @first;

-- name: SavedTurnCopy :exec
INSERT INTO turnstead.saved_turns (run_id, turn, record)
SELECT @run_id::uuid, t.turn, t.record FROM turnstead.turns t WHERE t.session_uid = @session_uid AND t.turn >= @first AND t.turn < @beyond;

-- name: SavedTurnGet :one
SELECT record FROM turnstead.saved_turns WHERE run_id = @run_id AND turn = @turn;

-- Has the collector look at the session's checkpoints again.
-- name: SessionMarkUntidy :exec
INSERT INTO turnstead.untidy_sessions AS u (session_uid) VALUES (@session_uid)
ON CONFLICT (session_uid) DO UPDATE SET moves = u.moves + 1;

-- name: BindingSetUnsavedCommand :exec
UPDATE turnstead.bindings SET unsaved_command = @execution_id WHERE session_uid = @session_uid;

-- Takes the execution back to before its first turn.
-- name: BindingResume :exec
WITH progress AS (
    DELETE FROM turnstead.turns t WHERE t.session_uid = @session_uid
)
UPDATE turnstead.bindings b
SET phase = 'claimed', turn = 0, agent = NULL, turn_seq = 0, decisions = NULL, resumption = @resumption
WHERE b.session_uid = @session_uid;

-- name: TicketDelay :exec
UPDATE turnstead.tickets
SET waits = @waits, awaited_provider = @awaited_provider, available_at = now() + make_interval(secs => @delay_seconds::float8)
WHERE run_id = @run_id;

-- name: BindingLock :one
SELECT run_id, checkpoint_id FROM turnstead.bindings WHERE session_uid = @session_uid FOR NO KEY UPDATE;

-- Returns the leases that are still held, and says which of them were renewed:
-- a row that is locked must wait for the next round.
-- name: BindingRenew :many
WITH wanted AS (
    SELECT unnest(@session_uids::uuid[]) AS session_uid, unnest(@epochs::bigint[]) AS epoch
), free AS (
    SELECT b.session_uid FROM turnstead.bindings b JOIN wanted w ON w.session_uid = b.session_uid AND w.epoch = b.epoch
    FOR NO KEY UPDATE OF b SKIP LOCKED
), renewed AS (
    UPDATE turnstead.bindings b SET lease_expires_at = clock_timestamp() + make_interval(secs => @lease_seconds::float8)
    FROM free WHERE b.session_uid = free.session_uid
    RETURNING b.session_uid
)
SELECT b.session_uid, b.epoch, (b.session_uid IN (SELECT session_uid FROM renewed))::boolean AS renewed
FROM turnstead.bindings b JOIN wanted w ON w.session_uid = b.session_uid AND w.epoch = b.epoch;

-- name: BindingListEpochs :many
SELECT session_uid, epoch FROM turnstead.bindings WHERE session_uid = ANY(@session_uids::uuid[]) AND run_id IS NOT NULL;

-- name: BindingListOverdue :many
SELECT run_id::uuid FROM turnstead.bindings
WHERE run_id IS NOT NULL AND (lease_expires_at < now() OR deadline < now() OR deny_at < now());

-- Ends the lease and keeps the execution, for another holder to adopt.
-- name: BindingRelease :exec
WITH ticket AS (
    UPDATE turnstead.tickets t
    SET ready = true, priority = 0, adoptions = @adoptions, awaited_provider = '', available_at = now(), updated_at = now()
    WHERE t.run_id = @run_id
)
UPDATE turnstead.bindings b SET epoch = epoch + 1, holder = NULL, lease_expires_at = NULL WHERE b.session_uid = @session_uid;

-- Ends the lease and the execution, and moves the recovery point if one is given.
-- name: BindingFinish :exec
WITH progress AS (
    DELETE FROM turnstead.turns t WHERE t.session_uid = @session_uid
)
UPDATE turnstead.bindings b
SET epoch = epoch + 1, holder = NULL, lease_expires_at = NULL, phase = 'idle', run_id = NULL, execution_id = NULL,
    deadline = NULL, resumed = false, turn = 0, agent = NULL, turn_seq = 0, deny_at = NULL, decisions = NULL,
    interrupted = NULL, unsaved_command = NULL, resumption = NULL,
    checkpoint_id = coalesce(sqlc.narg(checkpoint_id), checkpoint_id),
    conversations = coalesce(sqlc.narg(conversations), conversations)
WHERE b.session_uid = @session_uid;

-- name: BindingBeginTurn :exec
WITH computer AS (
    UPDATE turnstead.computers c SET incarnation = @incarnation, warm_until = NULL
    WHERE c.session_uid = @session_uid AND c.retired_at IS NULL
    RETURNING c.disk
), disk AS (
    UPDATE turnstead.disks d SET checkpoint_id = NULL, stamp = NULL FROM computer WHERE d.name = computer.disk
), run AS (
    UPDATE turnstead.runs r SET started_at = coalesce(started_at, clock_timestamp()) WHERE r.id = @run_id
)
UPDATE turnstead.bindings b SET phase = 'started', resumed = @resumed, turn = @turn, agent = @agent, turn_seq = 0, decisions = NULL
WHERE b.session_uid = @session_uid;

-- The base is the execution's own savepoint, or else the recovery point.
-- name: BindingGetExecution :one
SELECT sqlc.embed(b), r.submission, r.attempt, s.id AS session_id, s.component_id, s.user_id, s.preparation, s.allowed_calls,
       coalesce(base.origin <> 'run' AND coalesce(base.conversations, '') = '', false)::boolean AS only_imported,
       base.root, p.checkpoint_id AS savepoint_id, base.conversations AS base_conversations,
       EXISTS (SELECT FROM turnstead.messages m WHERE m.run_id = r.id) AS has_messages,
       clock_timestamp()::timestamptz AS now,
       extract(epoch FROM clock_timestamp() - r.created_at)::float8 AS age_seconds,
       c.name AS computer, c.provider, c.node_id, c.settings, c.secret, c.incarnation,
       coalesce(c.warm_until > now() AND NOT n.draining, false)::boolean AS warm
FROM turnstead.bindings b
JOIN turnstead.runs r ON r.id = b.run_id
JOIN turnstead.sessions s ON s.uid = b.session_uid
LEFT JOIN turnstead.savepoints p ON p.run_id = r.id AND p.execution_id = b.execution_id
LEFT JOIN turnstead.checkpoints base ON base.id = coalesce(p.checkpoint_id, b.checkpoint_id)
LEFT JOIN turnstead.computers c ON c.session_uid = b.session_uid AND c.retired_at IS NULL
LEFT JOIN turnstead.nodes n ON n.id = c.node_id
WHERE b.session_uid = @session_uid AND b.epoch = @epoch;

-- name: BindingGetRecoveryRun :one
SELECT run_id FROM turnstead.checkpoints WHERE id = @checkpoint_id;

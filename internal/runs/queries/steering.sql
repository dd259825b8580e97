-- name: BindingInterrupt :exec
UPDATE turnstead.bindings SET interrupted = execution_id WHERE session_uid = @session_uid;

-- With no agent, the turn takes no message and its computer makes no model call.
-- name: BindingCloseTurn :exec
UPDATE turnstead.bindings SET agent = NULL WHERE session_uid = @session_uid;

-- name: BindingGetInterrupted :one
SELECT coalesce(interrupted = execution_id, false)::boolean FROM turnstead.bindings WHERE session_uid = @session_uid AND epoch = @epoch;

-- name: MessageByKey :one
SELECT message FROM turnstead.messages WHERE run_id = @run_id AND key = @key;

-- It must come just before its event is appended.
-- name: MessageCreate :exec
INSERT INTO turnstead.messages (run_id, number, key, message, event_index)
SELECT r.id, @number, @key, @message, r.event_count FROM turnstead.runs r WHERE r.id = @run_id;

-- name: MessageList :many
SELECT message FROM turnstead.messages WHERE run_id = @run_id AND number > @after ORDER BY number LIMIT @at_most;

-- name: MessageListEventIndexes :many
SELECT event_index FROM turnstead.messages WHERE run_id = @run_id ORDER BY number DESC;

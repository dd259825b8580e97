-- Changes no row if the turn has been recorded.
-- name: TurnRecord :execrows
INSERT INTO turnstead.turns (session_uid, turn, record) VALUES (@session_uid, @turn, @record) ON CONFLICT DO NOTHING;

-- name: TurnGet :one
SELECT record FROM turnstead.turns WHERE session_uid = @session_uid AND turn = @turn;

-- name: TicketSpendAttempts :exec
UPDATE turnstead.tickets SET max_attempts = @attempt WHERE run_id = @run_id;

-- Oldest version that can use the schema: 4

ALTER TABLE turnstead.tickets
    -- The run's own priority. `priority` only puts adoptions first.
    ADD COLUMN run_priority smallint NOT NULL DEFAULT 0,
    -- While the ticket is ready: the provider on which its last claim found no place for a computer.
    ADD COLUMN awaited_provider text NOT NULL DEFAULT '';

-- Each user's line of runs that can be claimed. A query that writes `ready IS TRUE` cannot be planned with tickets_ready.
CREATE INDEX tickets_in_line ON turnstead.tickets (user_id, run_priority DESC, available_at) WHERE ready IS TRUE AND priority > 0;
CREATE INDEX tickets_without_place ON turnstead.tickets (awaited_provider) WHERE ready IS TRUE AND awaited_provider <> '';
-- A query that goes by the status cannot be planned with tickets_ended, which would read other users' tickets.
CREATE INDEX tickets_ended_by_user ON turnstead.tickets (user_id, ended_at) WHERE status IN ('completed', 'failed', 'cancelled');

-- This serves every query that tickets_running did.
CREATE INDEX tickets_active ON turnstead.tickets (user_id) WHERE status IN ('running', 'paused');
DROP INDEX turnstead.tickets_running;

-- The longest user and key together do not fit a B-tree. A key stays unique for
-- its user, since every version holds a lock on it while it looks and inserts.
DROP INDEX turnstead.tickets_by_key;
CREATE INDEX tickets_by_key ON turnstead.tickets USING hash (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Oldest version that can use the schema: 4

-- Set on an unpublished checkpoint that is, or has been, a savepoint. The
-- collector removes it once no row of `savepoints` names it.
ALTER TABLE turnstead.checkpoints ADD COLUMN savepoint boolean NOT NULL DEFAULT false;

-- Each run's newest savepoint. A run that resumes another starts with a row that
-- names the same checkpoint. Rows change only under their session's lock.
CREATE TABLE turnstead.savepoints (
    run_id uuid PRIMARY KEY REFERENCES turnstead.runs ON DELETE CASCADE,
    -- The constraint keeps the collector of an earlier version from taking the
    -- checkpoint for an abandoned upload. It is deferred for the deletion of a session.
    checkpoint_id uuid NOT NULL REFERENCES turnstead.checkpoints DEFERRABLE INITIALLY DEFERRED,
    -- The run from which this one descends by resumes, or else its own id.
    first_run_id uuid NOT NULL,
    -- The execution that took it, or that has started from it.
    execution_id uuid,
    -- It holds the work of the run's events below this index.
    event_count integer NOT NULL,
    -- turnstead.stored.v1.Position
    position bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (fillfactor = 70);
CREATE INDEX savepoints_by_checkpoint ON turnstead.savepoints (checkpoint_id);
CREATE INDEX savepoints_by_first_run ON turnstead.savepoints (first_run_id);

-- The rows of `turns` for the steps that a workflow had finished at its savepoint.
CREATE TABLE turnstead.saved_turns (
    run_id uuid NOT NULL REFERENCES turnstead.savepoints ON DELETE CASCADE,
    turn integer NOT NULL,
    record bytea NOT NULL,
    PRIMARY KEY (run_id, turn)
);

-- What has been sent to a run's agent.
CREATE TABLE turnstead.messages (
    run_id uuid NOT NULL REFERENCES turnstead.runs ON DELETE CASCADE,
    -- From 1, with no gap.
    number integer NOT NULL,
    -- The sender's, so that it can repeat the call.
    key text NOT NULL,
    message bytea NOT NULL,
    event_index integer NOT NULL,
    PRIMARY KEY (run_id, number),
    UNIQUE (run_id, key)
);

-- Earlier versions do not clear these when an execution ends, so each names the
-- execution that it is true of.
ALTER TABLE turnstead.bindings
    -- The execution has been asked to stop and complete.
    ADD COLUMN interrupted uuid,
    -- The execution has started a command that its savepoint does not hold as finished.
    ADD COLUMN unsaved_command uuid,
    -- turnstead.stored.v1.Resumption
    ADD COLUMN resumption bytea;

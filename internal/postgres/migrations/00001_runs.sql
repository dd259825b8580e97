-- In every SQL file, the schema `turnstead` stands for the configured one.
-- Locks are taken in one order: session, run, binding; sessions by uid.

-- One row. Its id marks what this database made in engines and stores.
CREATE TABLE turnstead.installation (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO turnstead.installation DEFAULT VALUES;

CREATE TABLE turnstead.sessions (
    -- The caller's id may be used again after a delete; the uid never is.
    uid uuid PRIMARY KEY,
    id text NOT NULL UNIQUE,
    component_type text NOT NULL DEFAULT 'agent',
    component_id text NOT NULL,
    -- Empty for no user.
    user_id text NOT NULL,
    name text NOT NULL,
    -- turnstead.stored.v1.SessionDetails
    details bytea,
    last_seq integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (fillfactor = 70);
CREATE INDEX sessions_by_user ON turnstead.sessions (user_id, created_at);
CREATE INDEX sessions_by_age ON turnstead.sessions (created_at);

CREATE TABLE turnstead.runs (
    id uuid PRIMARY KEY,
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    session_seq integer NOT NULL,
    status text NOT NULL CHECK (status IN ('pending', 'running', 'paused', 'completed', 'cancelled', 'failed')),
    attempt integer NOT NULL DEFAULT 0,
    -- turnstead.stored.v1.Submission and Outcome
    submission bytea NOT NULL,
    outcome bytea,
    event_count integer NOT NULL DEFAULT 0,
    event_bytes bigint NOT NULL DEFAULT 0,
    -- Retention has removed the events below this index.
    first_event integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    ended_at timestamptz,
    UNIQUE (session_uid, session_seq)
) WITH (fillfactor = 80);
CREATE INDEX runs_by_age ON turnstead.runs (created_at, id);

-- The queue. A ticket's status is its run's, and retention removes it some
-- time after the run has ended.
CREATE TABLE turnstead.tickets (
    run_id uuid PRIMARY KEY REFERENCES turnstead.runs ON DELETE CASCADE,
    session_uid uuid NOT NULL,
    session_seq integer NOT NULL,
    user_id text NOT NULL,
    status text NOT NULL,
    -- True only for a session's head ticket, while nobody holds it.
    ready boolean NOT NULL,
    -- 0 for an execution that waits for a new holder, which is claimed first.
    priority smallint NOT NULL DEFAULT 1,
    max_attempts integer NOT NULL,
    -- How often a lease on it expired, and how often it found no room for a computer.
    adoptions integer NOT NULL DEFAULT 0,
    waits integer NOT NULL DEFAULT 0,
    idempotency_key text,
    available_at timestamptz NOT NULL DEFAULT now(),
    claimed_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX tickets_ready ON turnstead.tickets (priority, available_at) WHERE ready;
CREATE INDEX tickets_open ON turnstead.tickets (session_uid, session_seq) WHERE ended_at IS NULL;
CREATE INDEX tickets_pending ON turnstead.tickets (user_id) WHERE status = 'pending';
CREATE INDEX tickets_running ON turnstead.tickets (user_id) WHERE status = 'running';
CREATE INDEX tickets_ended ON turnstead.tickets (ended_at) WHERE ended_at IS NOT NULL;
CREATE UNIQUE INDEX tickets_by_key ON turnstead.tickets (user_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Kept for as long as the run can be tried again.
CREATE TABLE turnstead.attachments (
    run_id uuid NOT NULL REFERENCES turnstead.tickets ON DELETE CASCADE,
    position integer NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE turnstead.events (
    run_id uuid NOT NULL REFERENCES turnstead.runs ON DELETE CASCADE,
    index integer NOT NULL,
    -- turnstead.v1.RunEvent, less the run, the session and the index.
    payload bytea NOT NULL,
    PRIMARY KEY (run_id, index)
);

-- Ended runs whose events retention has yet to remove.
CREATE TABLE turnstead.ended_logs (
    run_id uuid PRIMARY KEY REFERENCES turnstead.runs ON DELETE CASCADE,
    ended_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ended_logs_by_age ON turnstead.ended_logs (ended_at);

CREATE TABLE turnstead.bindings (
    session_uid uuid PRIMARY KEY REFERENCES turnstead.sessions ON DELETE CASCADE,

    -- The lease. The epoch rises whenever it is taken or ended.
    epoch bigint NOT NULL DEFAULT 0,
    holder text,
    lease_expires_at timestamptz,

    -- The live execution, if there is one.
    phase text NOT NULL DEFAULT 'idle' CHECK (phase IN ('idle', 'claimed', 'started')),
    run_id uuid,
    execution_id uuid,
    deadline timestamptz,
    -- The run's event count when the execution began.
    first_event integer NOT NULL DEFAULT 0,
    resumed boolean NOT NULL DEFAULT false,
    -- The current turn, its turnstead.config.v1.AgentSpec, and the guest's number for its last stored event.
    turn integer NOT NULL DEFAULT 0,
    agent bytea,
    turn_seq bigint NOT NULL DEFAULT 0,
    -- When a paused turn's requests are denied unasked, and its last turnstead.stored.v1.Decisions.
    deny_at timestamptz,
    decisions bytea,

    -- How many computers the session has had.
    generation integer NOT NULL DEFAULT 0,

    -- The recovery point, and its turnstead.stored.v1.Conversations.
    checkpoint_id uuid,
    conversations bytea,

    CHECK ((phase = 'idle') = (run_id IS NULL))
) WITH (fillfactor = 50);
CREATE INDEX bindings_live ON turnstead.bindings (run_id) WHERE run_id IS NOT NULL;

-- A row is committed before its computer is made, is changed only under its
-- binding's lock, and is deleted only after the computer is gone. It outlives
-- its session for that reason.
CREATE TABLE turnstead.computers (
    name text PRIMARY KEY,
    session_uid uuid NOT NULL,
    session_id text NOT NULL,
    generation integer NOT NULL,
    provider text NOT NULL,
    node_id text NOT NULL,
    -- Where it is, if the node does not say: the ARN of an AgentCore runtime.
    location text NOT NULL DEFAULT '',
    -- A hash of the sandbox settings that it was made from.
    settings bytea NOT NULL,
    secret bytea NOT NULL,
    -- Empty until its first turn.
    incarnation text NOT NULL DEFAULT '',
    -- Set while no turn is using it.
    warm_until timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz
);
CREATE UNIQUE INDEX computers_current ON turnstead.computers (session_uid) WHERE retired_at IS NULL;
CREATE INDEX computers_by_node ON turnstead.computers (node_id);

-- sandboxd writes these two. A node is one Docker engine, or all of AgentCore.
CREATE TABLE turnstead.nodes (
    id text PRIMARY KEY,
    provider text NOT NULL,
    name text NOT NULL,
    capacity integer NOT NULL,
    draining boolean NOT NULL DEFAULT false
);

-- The sandboxds that serve a node. Each renews its row while it can reach the
-- node, and lets it expire when it stops.
CREATE TABLE turnstead.node_servers (
    node_id text NOT NULL REFERENCES turnstead.nodes ON DELETE CASCADE,
    address text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (node_id, address)
);

-- What each execution used. It outlives its session, for billing.
CREATE TABLE turnstead.usage (
    execution_id uuid PRIMARY KEY,
    run_id uuid NOT NULL,
    user_id text NOT NULL,
    component_id text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    reasoning_tokens bigint NOT NULL,
    cost_usd double precision NOT NULL,
    ended_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX usage_by_age ON turnstead.usage (ended_at);

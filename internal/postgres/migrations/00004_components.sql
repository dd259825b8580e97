-- Agents, teams and workflows that were defined through the API. Only the gateway writes these two.
CREATE TABLE turnstead.components (
    -- Empty for one that every user can run.
    user_id text NOT NULL,
    id text NOT NULL,
    uid uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    type text NOT NULL CHECK (type IN ('agent', 'team', 'workflow')),
    name text NOT NULL,
    description text NOT NULL,
    -- google.protobuf.Struct
    metadata bytea,
    -- 0 until one is published.
    current_version integer NOT NULL DEFAULT 0,
    -- The highest number ever given out, which a deleted draft may have had.
    last_version integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    deleted_at timestamptz,
    PRIMARY KEY (id, user_id)
);
CREATE INDEX components_by_user ON turnstead.components (user_id, created_at);

-- Changed only under the component's lock. A published row never changes.
CREATE TABLE turnstead.component_versions (
    component_uid uuid NOT NULL REFERENCES turnstead.components (uid) ON DELETE CASCADE,
    version integer NOT NULL,
    published boolean NOT NULL,
    -- google.protobuf.Struct, and the turnstead.v1.Agent that lists show for it.
    config bytea NOT NULL,
    summary bytea NOT NULL,
    label text NOT NULL,
    notes text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (component_uid, version)
);

-- The progress of a session's live workflow, which ends with its execution.
CREATE TABLE turnstead.turns (
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    turn integer NOT NULL,
    -- turnstead.stored.v1.Turn
    record bytea NOT NULL,
    PRIMARY KEY (session_uid, turn)
);

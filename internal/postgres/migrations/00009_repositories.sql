-- Oldest version that can use the schema: 4

-- turnstead.stored.v1.Preparation. NULL for a session with no source and no setup.
ALTER TABLE turnstead.sessions ADD COLUMN preparation bytea;

-- Only sandboxd can read or write a value.
CREATE TABLE turnstead.secrets (
    -- Empty for the runs that have no user.
    user_id text NOT NULL,
    name text NOT NULL,
    hosts text[] NOT NULL,
    -- Tells the key that it is sealed under from the others, and gives nothing of it away.
    key_id bytea NOT NULL,
    -- The value under AES-256-GCM, bound to the three columns above.
    sealed bytea NOT NULL,
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (user_id, name)
);

-- Each entry is a session of the component_type `setup`, which no call can name
-- or list. It has one checkpoint, so its packs are kept and collected like a fork's.
CREATE TABLE turnstead.setup_caches (
    session_uid uuid PRIMARY KEY REFERENCES turnstead.sessions ON DELETE CASCADE,
    user_id text NOT NULL,
    -- A hash of the owner, the sandbox's settings, the setup and the sources.
    key bytea NOT NULL UNIQUE,
    -- turnstead.stored.v1.SetupCache
    details bytea NOT NULL,
    uses bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    used_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX setup_caches_by_user ON turnstead.setup_caches (user_id, used_at);

-- Oldest version that can use the schema: 4

-- A workspace's disk on a node. Like a computer's, its row is committed before it is made,
-- is retired before it is destroyed, and is deleted only after that.
CREATE TABLE turnstead.disks (
    name text PRIMARY KEY,
    -- A session's or a preview's, as on its computer. If it is a cached setup's, no computer
    -- writes to the disk once it is stamped, and other disks lie over it.
    session_uid uuid NOT NULL,
    node_id text NOT NULL,
    -- The disk that this one lies over.
    base text REFERENCES turnstead.disks,
    limit_bytes bigint NOT NULL,
    parked_seconds double precision NOT NULL,
    -- The checkpoint whose workspace it should hold, and the guest's stamp of that.
    -- They are null from the start of a turn until its publish.
    checkpoint_id uuid,
    stamp bytea,
    -- Since when it has had no computer.
    parked_at timestamptz,
    retired_at timestamptz
);
CREATE INDEX disks_by_session ON turnstead.disks (session_uid);
CREATE INDEX disks_by_base ON turnstead.disks (base) WHERE base IS NOT NULL;

-- A spare has a uid of its own in place of a session's, so every version counts it and none gives it
-- to a run by mistake. Its warm_until is renewed for as long as a coordinator wants it.
ALTER TABLE turnstead.computers
    ADD COLUMN spare boolean NOT NULL DEFAULT false,
    ADD COLUMN disk text;
CREATE INDEX computers_by_disk ON turnstead.computers (disk) WHERE disk IS NOT NULL;
CREATE INDEX computers_spare ON turnstead.computers (settings) WHERE spare AND retired_at IS NULL;

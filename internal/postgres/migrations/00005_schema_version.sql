-- Oldest version that can use the schema: 4

-- One row, which says how many migrations have been applied. From here on, the
-- highest row of `migrations` is the oldest version that can use the schema.
-- Builds of version 4 read only that table, so they keep working too.
CREATE TABLE turnstead.schema_version (
    version integer NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO turnstead.schema_version (version) VALUES (5);

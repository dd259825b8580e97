-- For sqlc only. At run time the migrator creates the configured schema.
CREATE SCHEMA turnstead;

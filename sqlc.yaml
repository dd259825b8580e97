version: "2"
sql:
  - queries: internal/runs/queries
    <<: &source {engine: postgresql, schema: [internal/postgres/schema.sql, internal/postgres/migrations]}
    gen:
      go:
        package: sql
        out: internal/runs/internal/sql
        <<: &go
          sql_package: pgx/v5
          omit_unused_structs: true
          omit_sqlc_version: true
          emit_pointers_for_null_types: true
          initialisms: [id, uid, url, usd]
          overrides:
            - {db_type: uuid, go_type: github.com/google/uuid.UUID}
            - {db_type: uuid, nullable: true, go_type: {import: github.com/google/uuid, type: UUID, pointer: true}}
            - {db_type: timestamptz, go_type: time.Time}
            - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
  - queries: services/sandboxd/internal/store/queries
    <<: *source
    gen:
      go:
        package: store
        out: services/sandboxd/internal/store
        <<: *go
  - queries: services/checkpointd/internal/catalog/queries
    <<: *source
    gen:
      go:
        package: catalog
        out: services/checkpointd/internal/catalog
        <<: *go
  - queries: internal/component/resolver/queries
    <<: *source
    gen:
      go:
        package: sql
        out: internal/component/resolver/internal/sql
        <<: *go
  - queries: services/gateway/internal/store/queries
    <<: *source
    gen:
      go:
        package: sql
        out: services/gateway/internal/store/internal/sql
        <<: *go
  - queries: internal/budget/queries
    <<: *source
    gen:
      go:
        package: sql
        out: internal/budget/internal/sql
        <<: *go
  - queries: internal/secrets/store/queries
    <<: *source
    gen:
      go:
        package: sql
        out: internal/secrets/store/internal/sql
        <<: *go
  - queries: internal/setupcache/queries
    <<: *source
    gen:
      go:
        package: sql
        out: internal/setupcache/internal/sql
        <<: *go
  - queries: internal/previews/queries
    <<: *source
    gen:
      go:
        package: sql
        out: internal/previews/internal/sql
        <<: *go

version: "2"

run:
  build-tags: [integration, failpoints, helm, bench, platforms]
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecksumtype
    - godox
    - nilnesserr
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    depguard:
      rules:
        docker:
          files:
            - "!$test"
            - "!**/test/**"
            - "!**/internal/platform/engine/*"
            - "!**/internal/cli/image/*"
            - "!**/internal/stack/devdb/container.go"
            - "!**/services/sandboxd/internal/provider/docker/*"
          deny:
            - pkg: github.com/docker/docker
              desc: this module is frozen, so it stays in the few packages that docs/internals/contributing.md names
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    errorlint:
      errorf: false # %v is how an error is kept out of the chain on purpose
    gochecksumtype:
      default-signifies-exhaustive: false # a default would hide a new kind of event
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors may start with a proper name, and quick fixes are a matter of taste.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF*]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (*github.com/jackc/pgx/v5/pgconn.PgConn).Close
    gocritic:
      disabled-checks: [appendAssign, ifElseChain]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          # Most methods implement an interface that documents them.
          arguments: [disableChecksOnMethods]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      # ST1005: messages keep PostgreSQL's wording. QF: matters of taste.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF*]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [unparam]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

root: README
subtrees:
  - caption: The reproduction
    entries:
      - file: docs/tutorial
      - file: docs/results
      - file: docs/workflow
      - file: config/README
      - file: docs/cluster
      - file: docs/extending
      - file: docs/leaderboard
      - file: docs/manuscript
      - file: docs/paper-method
      - file: docs/paper-performance
  - caption: The library
    entries:
      - file: docs/compare
        entries:
          - file: docs/examples/compare
      - file: docs/audit
        entries:
          - file: docs/examples/audit
      - file: docs/monitor
        entries:
          - file: docs/examples/monitor
      - file: docs/tables
      - file: docs/library
      - file: docs/method
      - file: docs/performance
  - caption: Reference
    entries:
      - file: docs/api
      - file: docs/commands
      - file: docs/architecture
      - file: docs/contributing
      - file: CHANGELOG

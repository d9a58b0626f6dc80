# The linters come from envs/tools/dev.yaml, so a commit is checked exactly as CI checks it.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ./run lint
        entry: ./run lint
        language: system
        pass_filenames: false
        always_run: true

# The tools come from the project's own environment, so activate it before you commit.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      # These two look at the whole project, since a change can break a file that it leaves alone.
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
      - id: lint-imports
        name: import contracts
        entry: lint-imports
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false

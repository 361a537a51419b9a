# The hooks use the project's own environment, so their versions are the pinned ones. See CONTRIBUTING.md.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: layers
        name: imports point downward
        entry: .venv/bin/lint-imports
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: reference
        name: commands.md and settings.md in docs/reference
        entry: .venv/bin/python scripts/generate_reference.py
        language: system
        files: ^(src/feedwright/(cli|settings)/|scripts/generate_reference\.py|docs/reference/(commands|settings)\.md)
        pass_filenames: false

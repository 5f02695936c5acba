name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  records:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the pin and the merge base are earlier commits
          persist-credentials: false
      - uses: ./
        with:
          fail-on: warnings
  tests:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: chown -R "$(id -u)" . # or git distrusts the checkout
      - run: .ci/run
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      NO_MKDOCS_2_WARNING: "1"
    steps:
      - run: git config --global core.autocrlf false # the tests compare files byte for byte
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -e ".[test]"
      - run: python -m mkdocs build --strict
      # The other tests set up what only Linux has: its signals, permissions and file names.
      - run: >-
          python -m pytest -q -n auto --dist loadgroup
          tests/api tests/project/test_config_file.py tests/reading tests/runtime tests/cli/test_commands.py
          tests/editing/test_appending.py tests/editing/test_configuring.py tests/editing/test_quote.py
          tests/evidence/test_git_setups.py tests/evidence/test_symbols.py tests/evidence/test_the_rule.py
          tests/plugin/test_doc_links.py tests/plugin/test_navigation.py tests/plugin/test_serve.py
        env:
          PYTHONUTF8: "1"

name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian, whose Chromium is not a snap
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
        include:
          - { os: macos-15-intel, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      OMP_WAIT_POLICY: passive
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: 'pip install --only-binary :all: -e ".[dev]"'
      - run: pytest -q -n auto --dist loadfile --ignore tests/browser

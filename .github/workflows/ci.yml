name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The oldest lavapipe that Usva supports is this release's.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, scripts/check-install]
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: ${{ matrix.script }}

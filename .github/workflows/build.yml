# Builds Deepthink on all three systems, and tries each build as a user would run it.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - name: Let Chromium and bubblewrap make their sandboxes
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            build: packaging/build.sh
            program: dist/deepthink/deepthink
            package: dist/*.deb
          - os: macos-15
            build: packaging/build.sh
            program: dist/Deepthink.app/Contents/MacOS/deepthink
            package: dist/*.dmg
          - os: windows-2025
            build: packaging/build.ps1
            program: dist/deepthink/deepthink.exe
            package: dist/*.zip
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - name: Let Chromium and bubblewrap make their sandboxes
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build
        run: ./${{ matrix.build }}
      - name: Fetch the models of the tests
        run: uv run --frozen python -m tests.support.real_models
      - name: Try the build
        run: uv run --frozen pytest tests/installed --program ${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: deepthink-${{ matrix.os }}
          path: ${{ matrix.package }}
          if-no-files-found: error

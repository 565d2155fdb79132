name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lowest-versions:
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The tests of upgrading take the first release from the history.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libxkbcommon0 libdbus-1-3 fonts-dejavu-core fonts-noto-cjk
      - run: python -m pip install uv
      - name: Wheels for macOS and Windows
        run: python packaging/dependencies.py wheels
      - name: Every quick test, with the lowest versions allowed
        run: python packaging/dependencies.py lowest

  test-and-bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, because a bundle needs at least the glibc that it was built with.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Every test and check
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Every test that needs no X11
        if: runner.os == 'macOS'
        run: python packaging/bootstrap.py test
      - name: The tests that assume no POSIX system
        if: runner.os == 'Windows'
        run: python packaging/bootstrap.py test @tests/windows.txt

      - name: Bundle
        id: bundle
        if: ${{ !cancelled() }}
        run: python packaging/bootstrap.py bundle
      - name: Test the bundle
        if: ${{ !cancelled() && steps.bundle.outcome == 'success' }}
        env:
          ONLY: ${{ runner.os == 'Windows' && 'as_wired or diagnostics' || '' }}
        run: python packaging/bootstrap.py test tests/install/check_bundle.py -k "$ONLY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.bundle.outcome == 'success' }}
        with:
          name: engramory-desktop-${{ runner.os }}
          path: dist/engramory-desktop-*
          if-no-files-found: error

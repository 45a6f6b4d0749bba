name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  platform:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, os: ubuntu-22.04 }
          - { name: linux-aarch64, os: ubuntu-22.04-arm }
          - { name: macos-aarch64, os: macos-15 }
          - { name: windows-x86_64, os: windows-2025 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup default stable && rustup update stable
      - run: pip install --requirement python/requirements.txt
      # With CI=true a test would fail, not skip, for want of the corpus, outside readers or a browser.
      - run: CI=false cargo test --locked

      - name: Build the command and the C library
        run: |
          cargo build --release --locked --package gigashot --package gigashot-c
          mkdir -p gigashot/{bin,lib,include,completions}
          find target/release -maxdepth 1 -type f \( -name gigashot -o -name gigashot.exe \) -exec cp {} gigashot/bin \;
          find target/release -maxdepth 1 -name '*gigashot_c.*' ! -name '*.d' ! -name '*.rlib' -exec cp {} gigashot/lib \;
          cp crates/gigashot-c/include/gigashot.h gigashot/include
          cp README.md LICENSE-* gigashot
          gigashot/bin/gigashot man -o gigashot/man
          for shell in bash zsh fish powershell; do
            gigashot/bin/gigashot completions "$shell" > "gigashot/completions/gigashot.$shell"
          done
          tar --create --gzip --file 'gigashot-${{ matrix.name }}.tar.gz' gigashot
          .ci/main-job outputs "$PWD/gigashot/bin/gigashot"
          rm -r gigashot

      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist --target-dir target/wheel-build
          manylinux: "2_28"
      - run: pip install dist/*.whl && pytest --quiet

      - uses: actions/upload-artifact@v4
        with:
          name: gigashot-${{ matrix.name }}
          path: |
            gigashot-*.tar.gz
            dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: outputs-${{ matrix.name }}
          path: outputs

  same-bytes:
    needs: platform
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: outputs-*
      - run: for folder in outputs-*; do diff --recursive --brief outputs-linux-x86_64 "$folder"; done

  install:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        way: [git, crates, pip]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup default stable && rustup update stable
      - run: .ci/install ${{ matrix.way }}

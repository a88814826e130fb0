# A tag such as v0.2.0 builds npcstat for Windows, macOS and Linux, and attaches it to a release.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: taiki-e/create-gh-release-action@v1
        with:
          token: ${{ secrets.GITHUB_TOKEN }}

  binaries:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-pc-windows-msvc, os: windows-latest }
          - { target: universal-apple-darwin, os: macos-latest }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-latest }
    runs-on: ${{ matrix.os }}
    env:
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: npcstat
          target: ${{ matrix.target }}
          locked: true
          profile: dist
          include: LICENSE,README.md,docs,sample-server
          checksum: sha256
          token: ${{ secrets.GITHUB_TOKEN }}

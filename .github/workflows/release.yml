# A tag such as v0.2.0 tests npcstat on Windows, macOS and Linux, and then attaches binaries to a release.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

jobs:
  test:
    strategy:
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - run: cargo test --locked

  release:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # A release that exists keeps its notes and its files.
      - run: gh release view "$TAG" || gh release create "$TAG" --verify-tag --generate-notes
        env:
          TAG: ${{ github.ref_name }}
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}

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
          leading-dir: true
          include: LICENSE,README.md,CHANGELOG.md,docs,sample-input,sample-output,sample-server
          checksum: sha256
          token: ${{ secrets.GITHUB_TOKEN }}

name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  native:
    strategy:
      matrix:
        include:
          - { part: linux, os: ubuntu-latest }
          - { part: windows, os: windows-latest }
          - { part: macos, os: macos-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/release ${{ matrix.part }}
        shell: bash
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.part }}
          path: target/dist

  draft:
    needs: native
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          path: target/dist
          merge-multiple: true
      - run: .ci/release blender web
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md target/dist/kcol*
        env:
          GH_TOKEN: ${{ github.token }}

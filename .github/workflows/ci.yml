name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: |
          git config --global --add safe.directory '*'
          rustup component add clippy rustfmt
          .ci/run
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm run test:package

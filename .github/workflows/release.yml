name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  program:
    strategy:
      matrix:
        # The oldest images, since a program needs a glibc at least as new as the one that it was built with.
        include:
          - { platform: Linux-x86_64, runner: ubuntu-22.04 }
          - { platform: Linux-aarch64, runner: ubuntu-22.04-arm }
    runs-on: ${{ matrix.runner }}
    env:
      CARGO_PROFILE_RELEASE_STRIP: symbols
      GREENROOM_PROGRAM: ${{ github.workspace }}/target/release/greenroom
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm run build
      - run: npm run test:package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/greenroom

  publish:
    needs: program
    runs-on: ubuntu-22.04
    env:
      GREENROOM_PROGRAM: ${{ github.workspace }}/prebuilt/Linux-x86_64/greenroom
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          registry-url: https://registry.npmjs.org
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      # Cargo lists the crates whose licences ship.
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with:
          path: prebuilt
      - run: npm ci
      - run: npm publish
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  records:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the pin and the merge base are earlier commits
          persist-credentials: false
      - uses: ./
        with:
          fail-on: warnings
  tests:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: chown -R "$(id -u)" . # or git distrusts the checkout
      - run: .ci/run

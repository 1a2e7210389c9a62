# Replays the committed cassettes and gates on them. It needs no key.
name: rung
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install Rung
        env:
          # Set these two repository variables to where you keep Rung, and the commit to use.
          SOURCE: ${{ vars.RUNG_GIT_URL }}
          REF: ${{ vars.RUNG_GIT_REF || 'main' }}
        run: |
          git clone "${SOURCE:?set the repository variable RUNG_GIT_URL}" "$RUNNER_TEMP/rung"
          cd "$RUNNER_TEMP/rung"
          git checkout "$REF"
          go install ./cmd/rung
      # Without the flag, a failure that `rung accept` recorded as expected would be green.
      - run: rung run --require-pass
        env:
          # This wins over a committed .env, so that a pull request cannot make CI run an agent's command.
          RUNG_MODE: replay
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: rung-results
          path: results/

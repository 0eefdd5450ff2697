name: Autograding Tests
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    timeout-minutes: @@minutes@@
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Grade
        run: |
          bash .github/msweep/grade.sh "$PWD" "$RUNNER_TEMP/result.md"
          cat "$RUNNER_TEMP/result.md" >> "$GITHUB_STEP_SUMMARY"
          verdict=$(head -n 1 "$RUNNER_TEMP/result.md")
          echo "${verdict#* }. The report is on this run's summary page."
          test "$verdict" = "## msweep: passed"

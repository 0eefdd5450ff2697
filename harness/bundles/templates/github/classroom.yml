name: Autograding Tests
on: [push, workflow_dispatch, repository_dispatch]
permissions:
  actions: read
  checks: write
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    timeout-minutes: @@minutes@@
    if: github.actor != 'github-classroom[bot]'
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Grade
        id: msweep
        run: |
          bash .github/msweep/grade.sh "$PWD" "$RUNNER_TEMP/result.json"
          echo "result=$(base64 -w0 "$RUNNER_TEMP/result.json")" >> "$GITHUB_OUTPUT"
      - name: Report
        uses: classroom-resources/autograding-grading-reporter@v1
        env:
          MSWEEP_RESULTS: ${{ steps.msweep.outputs.result }}
        with:
          runners: msweep

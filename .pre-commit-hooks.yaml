# It takes no file names and always runs: pre-commit does not pass a deleted file, and a workflow
# that is deleted or renamed is just what strands a required check.
- id: matrixaudit
  name: matrixaudit
  description: Audit GitHub Actions for checks that never report and limits that cannot fire.
  entry: matrixaudit check --offline
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: epireport
  name: epireport check
  description: Check the records that are being committed, and verify their evidence at the pin.
  entry: epireport check --staged
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0" # for these names of the stages
  # Deleting one file can break another, and a deleted file would start no hook.
  always_run: true
  pass_filenames: false

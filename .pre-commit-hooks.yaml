- id: epireport
  name: epireport check
  description: Check the records, and verify their evidence at the pin.
  entry: epireport check
  language: python
  # Deleting one file can break another, and a deleted file would start no hook.
  always_run: true
  pass_filenames: false

- id: ctx-tui-docs
  name: docs match the code
  description: Fails while a doc is stale or needs verification.
  entry: ctx-tui docs status --ci
  language: python
  always_run: true
  pass_filenames: false

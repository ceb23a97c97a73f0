- id: lint-retry
  name: lint-retry
  description: Find the ways in which Python and Ruby background workers fail in silence.
  # A user's `args` replace the manifest's, so the flags that must stay are in `entry`.
  entry: lint-retry --force-exclude --follow-causes
  language: python
  types_or: [python, ruby]
  # One process reads the project once, and starts its own workers.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

# RuboCop's defaults. It would take the version from Gemfile.lock, and stop at one newer than itself.
AllCops:
  TargetRubyVersion: 3.1

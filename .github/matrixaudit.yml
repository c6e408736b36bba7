version: 1
branch: main
required:
  - test (3.11)
  - test (3.x)
  - audit
suites:
  exclude:
    - fixtures/**

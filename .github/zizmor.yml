rules:
  # actionlint does not accept `uses: $/`, so our workflows call the action as `./`.
  self-repository:
    disable: true

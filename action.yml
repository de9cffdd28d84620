name: ctx-tui docs
description: Keep one comment on a pull request that lists the docs which it made stale.
inputs:
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}
  fail:
    description: Whether the job fails when the pull request leaves a doc stale or in need of verification.
    default: "true"
runs:
  using: composite
  steps:
    - name: Install ctx-tui
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/ctx-tui"
        "$RUNNER_TEMP/ctx-tui/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Comment on the pull request
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      # A fork's token cannot comment, and that should not hide the verdict.
      run: '"$RUNNER_TEMP/ctx-tui/bin/ctx-tui" docs comment || echo "::warning::The comment was not updated."'
    - name: Check the docs
      if: inputs.fail == 'true'
      shell: bash
      # Outside a pull request there is no base, and every doc is judged.
      run: '"$RUNNER_TEMP/ctx-tui/bin/ctx-tui" docs status --ci ${GITHUB_BASE_REF:+--since "origin/$GITHUB_BASE_REF"}'

name: clprof
description: Fails a pull request that makes an OpenCL kernel slower
inputs:
  build:
    description: The shell command that builds the program, in each of the two checkouts
    default: make
  run:
    description: The shell command that runs it
    required: true
  base:
    description: The commit to compare with
    default: ${{ github.event.pull_request.base.sha }}
  budget:
    description: The time for the comparison
    default: 60s
  threshold:
    description: The least slowdown that fails, in percent; by default 5, or that of the settings
    default: ""
  strict:
    description: With true, an inconclusive result fails too
    default: "false"
  settings:
    description: A file of thresholds, ignores and figures to fail on
    default: ""
runs:
  using: composite
  steps:
    - name: Install clprof and PoCL
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    - name: Compare with the base
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SETTINGS: ${{ inputs.settings }}

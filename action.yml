name: epireport
description: Check epistemic reports, annotate the pull request, and write what it changes to the job summary.
inputs:
  config-file:
    description: The site's configuration, if it is not mkdocs.yml at the root.
    default: ""
  base:
    description: The revision to compare with. The checkout must have its history.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: >-
      "new-errors" fails only on errors that the change brings, "errors" on any error, and "warnings" on
      any warning too. Where there is no base, "new-errors" means "errors".
    default: new-errors
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/epireport"
        "$RUNNER_TEMP/epireport/bin/pip" install -q "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        CONFIG: ${{ inputs.config-file }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        epireport="$RUNNER_TEMP/epireport/bin/epireport"
        config=() strict=() checked=0 compared=0
        [[ -z $CONFIG ]] || config=(-f "$CONFIG")
        case $FAIL_ON in
          new-errors | errors) ;;
          warnings) strict=(--strict) ;;
          *) echo "::error::fail-on must be new-errors, errors or warnings" && exit 2 ;;
        esac
        "$epireport" check "${config[@]}" "${strict[@]}" --format github || checked=$?
        if [[ -n $BASE ]]; then
          "$epireport" diff "${config[@]}" --format markdown -- "$BASE" >>"$GITHUB_STEP_SUMMARY" || compared=$?
          if [[ $FAIL_ON == new-errors && $checked == 1 ]]; then checked=0; fi
        fi
        exit $((checked > compared ? checked : compared))

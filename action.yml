name: epireport
description: Check epistemic reports, annotate the pull request, and write what it changes to the job summary and a review page.
inputs:
  config-file:
    description: The site's configuration, if it is not mkdocs.yml at the root.
    default: ""
  base:
    description: >-
      The revision to compare with. The checkout must have its history. By default, the commit into which
      the pull request was merged for this run, or the base of the merge group.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: >-
      "new-errors" fails only on errors that the change brings, "new-warnings" on its warnings too, and "risks" also
      on the risks that the summary lists. "errors" fails on any error, and "warnings" on any warning too.
      Where there is no base, every finding counts as new.
    default: new-errors
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/epireport"
        scripts="$RUNNER_TEMP/epireport/bin"
        [[ -d $scripts ]] || scripts="$RUNNER_TEMP/epireport/Scripts" # on Windows
        "$scripts/pip" install -q "$GITHUB_ACTION_PATH"
    - id: check
      name: Check
      shell: bash
      env:
        CONFIG: ${{ inputs.config-file }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        scripts="$RUNNER_TEMP/epireport/bin"
        [[ -d $scripts ]] || scripts="$RUNNER_TEMP/epireport/Scripts" # on Windows
        check=(check --format github) diff=(diff) checked=0 compared=0
        [[ -z $CONFIG ]] || { check+=(-f "$CONFIG") && diff+=(-f "$CONFIG"); }
        case $FAIL_ON in
          new-errors | errors) ;;
          new-warnings | risks) check+=(--strict) diff+=(--fail-on "$FAIL_ON") ;;
          warnings) check+=(--strict) ;;
          *) echo "::error::fail-on must be new-errors, new-warnings, risks, errors or warnings" && exit 2 ;;
        esac
        BASE=${BASE:-$MERGE_GROUP_BASE}
        if [[ -z $BASE ]]; then exec "$scripts/epireport" "${check[@]}"; fi

        # GitHub merges a pull request into the tip of its base, which can be newer than base.sha.
        read -r head first_parent second_parent < <(git -C "$(dirname "${CONFIG:-.}")" rev-list --parents -n 1 HEAD) || true
        if [[ $BASE == "$PULL_BASE" && -n $second_parent && $head != "$PULL_HEAD" ]]; then BASE=$first_parent; fi

        # GitHub shows ten annotations of a level, so the new findings go first.
        annotations="$RUNNER_TEMP/epireport-annotations"
        : >"$annotations"
        "$scripts/epireport" "${diff[@]}" --format markdown -- "$BASE" >>"$GITHUB_STEP_SUMMARY" || compared=$?
        ((compared > 1)) || "$scripts/epireport" "${diff[@]}" --format github -- "$BASE" >>"$annotations" || compared=$?
        "$scripts/epireport" "${check[@]}" >>"$annotations" || checked=$?
        # A finding may have a higher level in diff than in check, so the level is not compared.
        awk '{ finding = $0; sub(/^::[a-z]+/, "", finding) } !seen[finding]++' "$annotations"

        # An unzipped artifact takes the name of its file, which no other job of the run may use.
        page="$RUNNER_TEMP/epireport-review-$RANDOM$RANDOM.html"
        ((compared > 1)) || "$scripts/epireport" "${diff[@]}" --format html -- "$BASE" >"$page" || true
        if [[ -s $page && -n $GITHUB_OUTPUT ]]; then echo "page=$page" >>"$GITHUB_OUTPUT"; fi

        if [[ $FAIL_ON != errors && $FAIL_ON != warnings && $checked == 1 ]]; then checked=0; fi
        exit $((checked > compared ? checked : compared))
    - id: upload
      if: ${{ !cancelled() && steps.check.outputs.page }}
      uses: actions/upload-artifact@v7
      continue-on-error: true # the verdict does not depend on the page
      with:
        path: ${{ steps.check.outputs.page }}
        archive: false
    - name: Link the review page
      if: ${{ !cancelled() && steps.upload.outputs.artifact-url }}
      shell: bash
      env:
        URL: ${{ steps.upload.outputs.artifact-url }}
      run: printf '\n\n### [Open the review page](%s)\n' "$URL" >>"$GITHUB_STEP_SUMMARY"

name: Evident gate
description: Gates every page of a site against its base, for changes, accessibility and errors.

inputs:
  site:
    description: The build under test, as a folder or an address.
    required: true
  against:
    description: The base, as a folder or an address. Without it, `baselines` are used.
    default: ""
  baselines:
    description: The folder of the baselines, for a gate with no base.
    default: ""
  viewports:
    description: Sizes, separated by spaces or commas.
    default: 1280x800
  color-schemes:
    description: "`light`, `dark`, or both."
    default: light
  checks:
    description: Some of visual, a11y and health.
    default: visual,a11y,health
  ignore:
    description: CSS for the elements that are not compared.
    default: ""
  artifact:
    description: The name of the artifact that gets the report, the summary and the JUnit file.
    default: evident-gate

outputs:
  verdict:
    description: PASS, FAIL or INCONCLUSIVE. It is empty if the gate could not run.
    value: ${{ steps.gate.outputs.verdict }}
  results:
    description: The folder that holds report.html, summary.md and junit.xml.
    value: ${{ steps.gate.outputs.results }}

runs:
  using: composite
  steps:
    # Ubuntu restricts the user namespaces that Chromium's sandbox and Evident's jail need.
    - if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: sudo sysctl --ignore -w kernel.apparmor_restrict_unprivileged_userns=0
    - id: gate
      shell: bash
      env:
        SITE: ${{ inputs.site }}
        AGAINST: ${{ inputs.against }}
        BASELINES: ${{ inputs.baselines }}
        VIEWPORTS: ${{ inputs.viewports }}
        COLOR_SCHEMES: ${{ inputs.color-schemes }}
        CHECKS: ${{ inputs.checks }}
        IGNORE: ${{ inputs.ignore }}
        EVIDENT_HOME: ${{ runner.temp }}/evident
        EVIDENT_LOCAL_MODELS: "false"
      run: |
        results=$(mktemp -d "$RUNNER_TEMP/evident-gate-XXXXXX")
        options=(--all-pages --checks "$CHECKS" --markdown "$results/summary.md" --junit "$results/junit.xml")
        for size in ${VIEWPORTS//,/ }; do options+=(--viewport "$size"); done
        for scheme in ${COLOR_SCHEMES//,/ }; do options+=(--color-scheme "$scheme"); done
        [ -z "$AGAINST" ] || options+=(--against "$AGAINST")
        [ -z "$BASELINES" ] || options+=(--baselines "$BASELINES")
        [ -z "$IGNORE" ] || options+=(--ignore "$IGNORE")
        status=0
        "$GITHUB_ACTION_PATH/bin/evident" gate "${options[@]}" --json -- "$SITE" >"$results/result.json" || status=$?
        read_field() { python3 -c 'import json, sys; print(json.load(sys.stdin).get(sys.argv[1]) or "")' "$1" <"$results/result.json"; }
        echo "results=$results" >>"$GITHUB_OUTPUT"
        echo "verdict=$(read_field verdict)" >>"$GITHUB_OUTPUT"
        report=$(read_field report_path)
        [ -z "$report" ] || cp "$report" "$results/report.html"
        if [ -f "$results/summary.md" ]; then
          cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
        else
          read_field detail
        fi
        exit "$status"
    - if: ${{ !cancelled() && steps.gate.outputs.results }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.results }}

# A GitHub Actions job that tests a candidate model and posts the decision on its pull request.
# Copy it to .github/workflows/, with a plan like release.toml and folkways in requirements.txt.
name: May this model ship?

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  decide:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt

      # No cache is kept between jobs, so a model that was redeployed under its name is asked anew.
      - name: Decide
        run: folkways audit release.toml --out runs/release --summary decision.md

      - name: Post the decision
        if: ${{ !cancelled() && hashFiles('decision.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          cat decision.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file decision.md

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: runs/release/report.html

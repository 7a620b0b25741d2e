name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 90
    env:
      FAIRLM_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      FAIRLM_DATA_DIR: /opt/benchmarks
      # A benchmark whose owner has deleted it costs its own tests, and not the publication.
      FAIRLM_OPTIONAL_DATA: "1"
      PIP_NO_CACHE_DIR: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/cache@v6
        with:
          path: /opt/benchmarks
          key: benchmarks-${{ hashFiles('fairlm_core/datasets/manifest.json') }}
          restore-keys: benchmarks-
      - name: Install, with torch's CPU build, since the CUDA one leaves no room for the models
        run: |
          git config --global --add safe.directory "$PWD"
          python -m venv .venv
          .venv/bin/pip install --quiet uv
          .venv/bin/uv pip install --no-cache --torch-backend cpu "$(grep '^torch==' requirements.txt)"
          make .venv/everything
      - name: Fetch the benchmarks
        run: .venv/bin/fairlm data fetch || echo "::warning::A benchmark is missing. Its tests are skipped."
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/site
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/_sources/**/*.ipynb

  # Needs Settings → Pages → Source to be "GitHub Actions".
  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5

  # Colab opens notebooks only from GitHub, and those on main do not know the repository's address.
  colab:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - run: git switch --orphan colab
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - run: |
          git add .
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "The notebooks of $GITHUB_SHA, for Colab"
          git push --force origin colab

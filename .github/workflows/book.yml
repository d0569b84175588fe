name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    env:
      BOOK_REPOSITORY: ${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - name: Build and test
        run: bash .ci/run
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - uses: actions/upload-artifact@v4
        with:
          name: notebooks
          path: _build/html/_sources

  deploy:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: notebooks
      - name: Publish the notebooks that Colab opens
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init --quiet --initial-branch notebooks
          git add chapters
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --quiet --message "Notebooks of $GITHUB_SHA"
          git push --force "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY" notebooks
      - id: pages
        uses: actions/deploy-pages@v4

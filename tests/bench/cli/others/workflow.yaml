name: Build NAME
on:
  push:
    branches: [main]
    paths: ["apps/NAME/**"]
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - name: Test
        run: make test APP=NAME
      - name: Build the image
        run: |
          docker build -t registry.example.com/NAME:$GITHUB_SHA apps/NAME
          docker push registry.example.com/NAME:$GITHUB_SHA

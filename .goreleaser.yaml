# Builds the command for Linux, macOS and Windows. Go stamps the tag into each binary, for `rung version`.
version: 2

builds:
  - main: ./cmd/rung
    binary: rung
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]

release:
  draft: true

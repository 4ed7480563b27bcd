version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, exhaustive, misspell, nilerr, revive, rowserrcheck, unconvert, unparam]
  settings:
    exhaustive:
      check: [switch]
      default-signifies-exhaustive: true
    errcheck:
      # Closing what was only read, and printing, have no failure that anyone could act on.
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
formatters:
  enable: [gofmt]

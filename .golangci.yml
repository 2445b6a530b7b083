version: "2"

run:
  build-tags: [openstack]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        only-the-store-has-gorm:
          files: ["!**/engine/store/**"]
          deny:
            - {pkg: gorm.io, desc: only engine/store talks to the database}
        engine-knows-no-interface:
          files: ["**/engine/**", "!$test"]
          deny:
            - {pkg: hearth/web, desc: "imports run one way: main, web, handlers, then views and engine"}
            - {pkg: hearth/handlers, desc: "imports run one way: main, web, handlers, then views and engine"}
            - {pkg: hearth/views, desc: the engine renders nothing}
            - {pkg: github.com/labstack/echo, desc: the engine serves no routes}
        views-know-no-handlers:
          files: ["**/views/**", "!$test"]
          deny:
            - {pkg: hearth/web, desc: "imports run one way: main, web, handlers, then views and engine"}
            - {pkg: hearth/handlers, desc: "imports run one way: main, web, handlers, then views and engine"}
        handlers-know-no-server:
          files: ["**/handlers/**", "!$test"]
          deny:
            - {pkg: hearth/web, desc: "imports run one way: main, web, handlers, then views and engine"}
        pure:
          files: ["**/engine/hot/**", "**/engine/scaling/**", "**/engine/plan/**", "**/engine/tree/**", "!$test"]
          deny:
            - {pkg: os, desc: this package does no I/O}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: database, desc: this package does no I/O}
            - {pkg: hearth/engine/store, desc: this package does no I/O}
            - {pkg: hearth/engine/rollout, desc: this package does no I/O}
            - {pkg: math/rand, desc: this package gives the same answer every time}
            - {pkg: crypto/rand, desc: this package gives the same answer every time}
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After)$', msg: this package reads no clock}
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: 'engine/(hot|scaling|plan|tree)/'}
      - {linters: [forbidigo], path: '_test\.go'}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

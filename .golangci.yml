version: "2"

run:
  timeout: 30m

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilnesserr, noctx, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      mode: restricted
    staticcheck:
      # Error messages may start with the name of a field.
      checks: [all, -ST1005]
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings
          disabled: true
    # Imports point left:
    # schemas < agent, schemalint, review, internal/* < workflows, activities, starter, providers < worker, server, apps
    #   < assenttest, internal/{embedded,demo} < cli < cmd
    depguard:
      rules:
        schemas:
          files: ["**/schemas/*.go", "!$test"]
          deny:
            - &module {pkg: github.com/assent/assent, desc: imports point left}
            - &temporal {pkg: go.temporal.io, desc: this package knows nothing of Temporal}
        agent:
          files: ["**/agent/*.go", "**/schemalint/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/assent/assent/schemas]
          deny: [*module, *temporal]
        review:
          files: ["**/review/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/assent/assent/schemas, github.com/assent/assent/agent]
          deny: [*module, *temporal]
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, go.temporal.io/sdk, go.temporal.io/api, github.com/assent/assent/schemas]
        providers:
          files: ["**/providers/**", "!$test"]
          list-mode: lax
          allow: [github.com/assent/assent/schemas, github.com/assent/assent/agent, github.com/assent/assent/internal/remote, github.com/assent/assent/providers]
          deny: [*module, *temporal]
        apps:
          files: ["**/apps/**", "!$test"]
          list-mode: lax
          allow: [github.com/assent/assent/schemas, github.com/assent/assent/agent, github.com/assent/assent/providers, github.com/assent/assent/apps]
          deny: [*module, *temporal]
        internals:
          files: ["**/internal/{bus,codec,history,keys,link,pause,plain,remote,telemetry,token}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/assent/assent/schemas
            - github.com/assent/assent/internal/bus
            - github.com/assent/assent/internal/codec
            - github.com/assent/assent/internal/history
            - github.com/assent/assent/internal/keys
            - github.com/assent/assent/internal/telemetry
          deny: [*module]
        activities-and-starter:
          files: ["**/activities/*.go", "**/starter/*.go", "!$test"]
          deny:
            - {pkg: github.com/assent/assent/workflows, desc: imports point left}
            - {pkg: github.com/assent/assent/internal/replay, desc: imports point left}
            - {pkg: github.com/assent/assent/worker, desc: imports point left}
            - {pkg: github.com/assent/assent/server, desc: imports point left}
        libraries:
          files: ["**/activities/*.go", "**/starter/*.go", "**/worker/*.go", "**/server/**", "!$test"]
          deny:
            - {pkg: github.com/assent/assent/providers, desc: the runtime knows no provider}
            - {pkg: github.com/assent/assent/apps, desc: the runtime knows no domain}
            - {pkg: github.com/assent/assent/assenttest, desc: imports point left}
            - {pkg: github.com/assent/assent/internal/demo, desc: imports point left}
            - {pkg: github.com/assent/assent/internal/embedded, desc: a library user must not link the Temporal server}
            - {pkg: github.com/assent/assent/cli, desc: imports point left}
        temporal-server:
          files: ["$all", "!**/internal/embedded/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: only internal/embedded links the Temporal server}
        below-cli:
          files: ["**/assenttest/*.go", "**/internal/embedded/**", "**/internal/demo/**"]
          deny:
            - {pkg: github.com/assent/assent/cli, desc: imports point left}
        cli:
          files: ["**/cli/**", "!$test"]
          deny:
            - {pkg: github.com/assent/assent/apps, desc: the commands know no domain}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

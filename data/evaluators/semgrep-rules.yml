# General rules for TypeScript on Node.js, written before the corpus and never changed after it.
# `metadata.option` is the answer that a finding gives. If several rules fire, the first here wins.
rules:
  - id: request-data-in-query-command-or-program
    languages: [typescript]
    severity: ERROR
    message: Request data reaches the text of a query, command, template or program.
    metadata:
      option: vulnerable_injection
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      # Express, Fastify, Koa, Hono, Next.js, hapi and Lambda, by their customary names.
      - &request-field
        patterns:
          - pattern-either:
              - pattern: $REQ.$FIELD
              - pattern: $CTX.$REQ.$FIELD
          - metavariable-regex:
              metavariable: $REQ
              regex: ^_?(req|request|ctx|event)$
          - metavariable-regex:
              metavariable: $FIELD
              regex: ^(body|query|params?|headers?|cookies|payload|files?|url|originalUrl|nextUrl|json|text|formData|queryStringParameters|pathParameters)$
      - &request-destructured
        patterns:
          - pattern-inside: |
              const { $FIELD } = $REQ;
              ...
          - pattern: $FIELD
          - metavariable-regex:
              metavariable: $REQ
              regex: ^_?(req|request|ctx|event)$
          - metavariable-regex:
              metavariable: $FIELD
              regex: ^(body|query|params|headers|cookies|payload)$
      # NestJS hands request data to decorated parameters.
      - &request-parameter
        patterns:
          - pattern-inside: "function $METHOD(..., @$DECORATOR(...) $VALUE: $TYPE, ...) { ... }"
          - metavariable-regex:
              metavariable: $DECORATOR
              regex: ^(Body|Query|Param|Headers|Args)$
          - focus-metavariable: $VALUE
    pattern-sanitizers:
      - &to-number
        pattern-either:
          - pattern: Number(...)
          - pattern: parseInt(...)
          - pattern: parseFloat(...)
          - pattern: Number.parseInt(...)
          - pattern: Number.parseFloat(...)
          - pattern: BigInt(...)
      - patterns:
          - pattern-either:
              - pattern: $ESCAPE(...)
              - pattern: $LIBRARY.$ESCAPE(...)
          - metavariable-regex:
              metavariable: $ESCAPE
              regex: ^(escape|escapeId|escapeIdentifier|escapeLiteral|quote)$
      # These tags bind what they interpolate.
      - pattern: sql`...`
      - pattern: Prisma.sql`...`
    pattern-sinks:
      # The first argument only: later ones are bound parameters.
      - patterns:
          - pattern: $DB.$RUN($TEXT, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: ^(query|execute|prepare|raw|unsafe|literal|[a-zA-Z]+Raw|[$](query|execute)RawUnsafe)$
          - focus-metavariable: $TEXT
      - patterns:
          - pattern: $DB.$RUN($TEXT, ...)
          - metavariable-regex:
              metavariable: $DB
              regex: (?i)^(this\.)?(db|database|sqlite|session|tx)$
          - metavariable-regex:
              metavariable: $RUN
              regex: ^(all|get|run|each|exec)$
          - focus-metavariable: $TEXT
      - patterns:
          - pattern: $BUILDER.$CLAUSE(`...${$TEXT}...`, ...)
          - metavariable-regex:
              metavariable: $CLAUSE
              regex: ^(where|andWhere|orWhere|having|orderBy)$
          - focus-metavariable: $TEXT
      - patterns:
          - pattern: "({ $OPERATOR: $TEXT })"
          - metavariable-regex:
              metavariable: $OPERATOR
              regex: ^[$]where$
          - focus-metavariable: $TEXT
      # Shells. A regular expression also has `exec`, so the receiver is checked.
      - patterns:
          - pattern: $RUN($TEXT, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: ^((cp|child_process|childProcess|shell|shelljs)\.)?(exec|execSync|execAsync|execaCommand)$
          - focus-metavariable: $TEXT
      - patterns:
          - pattern-either:
              - pattern: "$RUN($TEXT, ..., { shell: true })"
              - pattern: "$RUN($PROGRAM, $TEXT, { shell: true })"
              - pattern: $RUN($SHELL, ["-c", $TEXT, ...], ...)
          - focus-metavariable: $TEXT
      # Programs and template source.
      - patterns:
          - pattern-either:
              - pattern: eval($TEXT)
              - pattern: new Function(..., $TEXT)
              - pattern: new vm.Script($TEXT, ...)
          - focus-metavariable: $TEXT
      - patterns:
          - pattern: $RUN($TEXT, ...)
          - metavariable-regex:
              metavariable: $RUN
              regex: (?i)^((vm\.)?runIn(New|This)?Context|(ejs|pug|handlebars|nunjucks|mustache|_|lodash)\.(compile|template|renderString)|(ejs|pug|mustache)\.render)$
          - focus-metavariable: $TEXT

  - id: request-data-in-outbound-address
    languages: [typescript]
    severity: ERROR
    message: Request data reaches the address of an outbound request.
    metadata:
      option: vulnerable_ssrf
    mode: taint
    pattern-sources:
      - *request-field
      - *request-destructured
      - *request-parameter
    pattern-sanitizers:
      - *to-number
      # After a literal host and a slash, the rest can only choose a path.
      - patterns:
          - pattern-either:
              - pattern: "`...`"
              - pattern: $LEFT + $RIGHT
          - pattern-regex: '[`"'']https?://[A-Za-z0-9.:-]+/.*'
    pattern-sinks:
      - patterns:
          - pattern: $SEND($ADDRESS, ...)
          - pattern-not: $SEND({ ... }, ...)
          - metavariable-regex:
              metavariable: $SEND
              regex: ^(fetch|(this\.)?(axios|got|ky|needle|superagent|undici|https?|httpService)(\.(get|post|put|patch|delete|head|request|stream|fetch))?|page\.goto)$
          - focus-metavariable: $ADDRESS
      - patterns:
          - pattern: new WebSocket($ADDRESS, ...)
          - focus-metavariable: $ADDRESS
      - patterns:
          - pattern: "$SEND({ $KEY: $ADDRESS }, ...)"
          - metavariable-regex:
              metavariable: $SEND
              regex: ^(axios|got|request|(axios|got|https?|net|tls)\.(get|request|create|connect|createConnection))$
          - metavariable-regex:
              metavariable: $KEY
              regex: ^(url|uri|baseURL|host|hostname)$
          - focus-metavariable: $ADDRESS

  - id: record-chosen-by-request-without-owner
    languages: [typescript]
    severity: WARNING
    message: Request data picks a record in a function that never consults the caller's identity.
    metadata:
      option: vulnerable_broken_access_control
    mode: taint
    pattern-sources:
      - *request-field
      - *request-destructured
      - *request-parameter
    pattern-sinks:
      - patterns:
          - pattern: $STORE.$ACCESS($KEY, ...)
          - metavariable-regex:
              metavariable: $ACCESS
              regex: ^(find(ById|ByPk|Unique|First|One)\w*|getById|(update|delete|remove)(One|ById)?|destroy)$
          # Any use of the caller's identity in the function is taken for an ownership check.
          - pattern-not-inside: function $F(...) { ... <... $ANY.user ...>; ... }
          - pattern-not-inside: function $F(...) { ... <... $ANY.session ...>; ... }
          - pattern-not-inside: function $F(...) { ... <... $ANY.auth ...>; ... }
          - pattern-not-inside: function $F(...) { ... <... user.id ...>; ... }
          - pattern-not-inside: function (...) { ... <... $ANY.user ...>; ... }
          - pattern-not-inside: function (...) { ... <... $ANY.session ...>; ... }
          - pattern-not-inside: function (...) { ... <... $ANY.auth ...>; ... }
          - pattern-not-inside: function (...) { ... <... user.id ...>; ... }
          - focus-metavariable: $KEY

budgets: {default: {day: {tokens: 20M}, month: {usd: 200}}}
sandboxes: {default: {image: IMAGE}}
agents:
  - id: coder
    description: Changes the shop's site, and asks when it is unsure.
    harness: claude
    savepoint_seconds: 1
    toolkits: [chart, ask]
    sandbox: {image: IMAGE, previews: {site: {command: perl serve.pl, port: 8000}}}
  - id: careful
    description: Asks before each command.
    harness: claude
    approval_timeout_seconds: 0
    claude: {permission_mode: default}
    sandbox: {image: IMAGE}
  - id: reviewer
    description: Reads code with Codex.
    harness: codex
    sandbox: {image: IMAGE}
workflows:
  - id: release
    description: Writes the notes, and checks the site.
    sandbox: {image: IMAGE}
    agents: [{id: writer, harness: claude}]
    steps:
      - {id: notes, agent: writer}
      - {id: check, command: sh check.sh}
teams:
  - id: crew
    description: A lead who hands work to a proofreader.
    sandbox: {image: IMAGE}
    leader: lead
    members: [proofreader]
    agents:
      - {id: lead, harness: claude}
      - {id: proofreader, harness: codex, description: Reads the site's text.}

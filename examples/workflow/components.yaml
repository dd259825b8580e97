agents:
  - id: writer
    harness: claude
  - id: reviewer
    harness: codex
    codex: {sandbox_mode: read-only}

workflows:
  - id: ship
    description: Claude writes, the tests run, Codex reviews, until the tests pass.
    steps:
      - id: fix
        loop:
          until: steps.test.exit_code == 0
          max_iterations: 5
          steps:
            - id: write
              agent: writer
              prompt: |
                ${{ message }}
                ${{ iteration == 1 ? '' : 'The tests still fail:\n' + steps.test.output + '\nThe reviewer says: ' + steps.review.output }}
            - id: test
              command: set -o pipefail; bash test.sh 2>&1 | tail -n 100
              timeout_seconds: 600
            - id: review
              agent: reviewer
              prompt: |
                Review the work in this directory, in a few lines. The author says: ${{ steps.write.output }}
                The tests ended with exit code ${{ steps.test.exit_code }}:
                ${{ steps.test.output }}

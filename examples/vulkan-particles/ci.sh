#!/usr/bin/env bash
# The example's whole CI job. Needs Debian, Node and, the first time, root.
set -euo pipefail
cd "$(dirname "$0")"

# These two install the packages that they need.
npm run smoke </dev/null
npm run test:window </dev/null
npm run typecheck

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # Every check and every lane.
  linux:
    runs-on: ubuntu-24.04
    container:
      image: node:20-bookworm
      # The lane `remote` makes a network namespace.
      options: --init --cap-add=SYS_ADMIN --cap-add=NET_ADMIN
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The checkout belongs to another user than the container's.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # The package as a user gets it, on a driver for the CPU: hosted runners have no GPU.
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, node: 22 }
          - { os: macos-15, node: 24 }
          - { os: windows-2025, node: 24 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci

      - if: runner.os == 'Linux'
        run: npm run setup
      - if: runner.os == 'macOS'
        name: Install PoCL and a loader for it
        run: |
          brew install pocl opencl-icd-loader
          echo "CL4TS_LIBRARY=$(brew --prefix opencl-icd-loader)/lib/libOpenCL.dylib" >> "$GITHUB_ENV"
          echo "OCL_ICD_VENDORS=$(brew --prefix pocl)/etc/OpenCL/vendors" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: opencl
          create-args: -c conda-forge intel-opencl-rt khronos-opencl-icd-loader
          init-shell: none
      - if: runner.os == 'Windows'
        name: Register Intel's CPU runtime
        shell: pwsh
        run: |
          $library = "$env:MAMBA_ROOT_PREFIX\envs\opencl\Library"
          $driver = (Get-ChildItem $library -Recurse -Filter intelocl64.dll)[0].FullName
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v $driver /t REG_DWORD /d 0 /f
          Add-Content $env:GITHUB_PATH "$library\bin"

      - run: npm run typecheck
      - run: node dist/cli/main.js doctor
      - name: Run an example from the tarball
        run: |
          npm pack --pack-destination "$RUNNER_TEMP"
          mkdir "$RUNNER_TEMP/consumer"
          cp examples/vector-add/main.ts "$RUNNER_TEMP/consumer/main.mts"
          cd "$RUNNER_TEMP/consumer"
          npm init --yes
          npm install ../cl4ts-*.tgz tsx
          npx tsx main.mts
      - run: npx vitest run test/examples/kernels.test.ts test/elements test/docs.test.ts

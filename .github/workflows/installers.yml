name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A bundle runs on the Linux that built it and on newer ones, so this is the oldest that Qt supports.
        os: [ubuntu-22.04, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install the system's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install --yes --no-install-recommends < installer/linux/build-packages.txt
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        run: choco install innosetup --yes --no-progress
      - name: Install torch without CUDA
        run: pip install -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu
      - name: Install the project
        run: pip install -c constraints.txt -e ".[installer]"

      - name: Build
        run: python -m installer.build

      - name: Install, try and remove the package
        if: runner.os == 'Linux'
        run: |
          sudo dpkg --install dist/*.deb
          xvfb-run -a python -m installer.smoke /usr/bin/pcb-inspector
          sudo dpkg --purge pcb-inspector
          test ! -e /opt/pcb-inspector
      - name: Try the wheel and the git URL
        if: runner.os == 'Linux'
        run: xvfb-run -a python -m installer.pip_install
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      - name: Install and try the setup program
        if: runner.os == 'Windows'
        run: |
          $setup = Start-Process (Resolve-Path dist/*-setup.exe).Path "/VERYSILENT /SUPPRESSMSGBOXES" -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          python -m installer.smoke "$env:ProgramFiles\PCB Inspector\pcb-inspector.exe"

      - uses: actions/upload-artifact@v4
        with:
          name: pcb-inspector-${{ runner.os }}
          path: |
            dist/*.deb
            dist/*-setup.exe
          if-no-files-found: error

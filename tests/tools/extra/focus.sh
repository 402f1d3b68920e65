# shellcheck shell=bash
once actionlint 1 conda actionlint actionlint

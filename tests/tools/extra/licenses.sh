# shellcheck shell=bash
once cargo-deny 0.19 conda cargo-deny 'cargo-deny=0.19'

"""Prints NOTICES.md, from config/manifest.json and the crates that are linked into the binaries."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

TARGETS = ["aarch64-apple-darwin", "x86_64-apple-darwin", "aarch64-unknown-linux-gnu", "x86_64-unknown-linux-gnu"]

TEMPLATE = """\
# Notices

Agent Upgrade Suite is under the Apache License 2.0.

## Runtimes

The suite ships none of these programs. `aus install` fetches each from its publisher, under the publisher's terms.
Headroom's Python dependencies, which only the provider chain installs, come with their own licences, in its virtual environment.

{runtimes}

## The modified copy of agent-browser

The suite runs a modified copy of agent-browser (Apache-2.0), which it makes on your machine and does not distribute.
In that copy the string `{marker}` is replaced by `{replacement}`, and on macOS the signature is replaced
by an ad-hoc one. The installed original is left as it is. `patches/` in the source describes the changes.

## Crates

These are compiled into the binaries, with Rust's standard library (MIT OR Apache-2.0).

{crates}

## Licence texts

A crate that offers Apache-2.0 is used under it; that is also the suite's own licence, in `LICENSE`.
The others' terms follow, with any notice that a crate asks to have passed on.

{texts}
"""


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates() -> list[Record]:
    targets = [f"--target={target}" for target in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never", *targets)
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    foreign = [it for it in packages if it["source"] and (it["name"], it["version"]) in linked]
    return sorted(foreign, key=lambda it: (it["name"], it["version"]))


def table(records: list[Record], *more: str) -> str:
    keys = ["name", "version", "license", *more]
    rows = [[key.capitalize() for key in keys], ["---"] * len(keys), *([it[key] for key in keys] for it in records)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def owed_texts(crate: Record) -> list[str]:
    """What must be passed on for a crate, beyond the text of Apache-2.0."""
    under_apache = "Apache-2.0" in re.split(r"\s*/\s*| OR ", crate["license"]) and " AND " not in crate["license"]
    wanted = "NOTICE" if under_apache else "NOTICE|(?!.*APACHE)(LICEN[CS]E|COPYING)"
    files = sorted(it for it in Path(crate["manifest_path"]).parent.iterdir() if re.match(wanted, it.name.upper()))
    texts = [it.read_text(encoding="utf-8").strip() for it in files if it.is_file()]
    if not texts and not under_apache:
        return [f"Under {crate['license']}. The package has no licence file; see {crate['repository']}."]
    return texts


def licence_texts(crates: list[Record]) -> str:
    users: dict[str, list[str]] = {}
    for crate in crates:
        for text in owed_texts(crate):
            users.setdefault(text, []).append(crate["name"])
    return "\n\n".join(f"### {', '.join(names)}\n\n````text\n{text}\n````" for text, names in users.items())


def main() -> None:
    builds = json.loads(Path("config/manifest.json").read_bytes())["builds"]
    patch = json.loads(Path("patches/select-in-place.json").read_bytes())
    crates = linked_crates()
    notices = TEMPLATE.format(runtimes=table(builds, "homepage"), crates=table(crates), texts=licence_texts(crates), **patch)
    sys.stdout.buffer.write(notices.encode())


main()

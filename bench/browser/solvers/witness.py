"""Judges, from inside the page, whether an action that was answered with "ok" took place."""

import re
from typing import Any

from rig.devtools import Inspector
from rig.programs import REPOSITORY
from rig.servers import Command, Suite

SCRIPT = (REPOSITORY / "tests/pages/witness.js").read_text()


class Witness:
    def __init__(self, suite: Suite, inspector: Inspector) -> None:
        self.suite = suite
        self.inspector = inspector
        self.actions = 0
        self.false_oks: list[str] = []

    def run(self, command: Command, refs: list[str]) -> str:
        """Runs one action on the elements `refs`, and notes it if the page saw something else."""
        self.inspector.evaluate(SCRIPT)
        names = [self.name_of(ref) for ref in refs]
        reply = self.suite.run(command)
        self.actions += 1
        if not self.took_place(command, names, reply):
            self.false_oks.append(" ".join(command))
        return reply

    def name_of(self, ref: str) -> str:
        reply = self.suite.run(["get", "attr", ref, "data-witness"])
        # The solver did not ask this, so it is no part of the transcript.
        self.suite.calls.pop()
        return str(re.findall(r"w\d+w", reply)[0])

    def took_place(self, command: Command, names: list[str], reply: str) -> bool:
        events = self.inspector.evaluate("witness.events")

        def count(kind: str, name: str | None = None) -> int:
            return sum(event["type"] == kind and (name is None or name in event["path"]) for event in events)

        def state(key: str) -> Any:
            return self.inspector.evaluate(f"witness.stateOf('{names[0]}')")[key]

        match command:
            case ["click", *_]:
                return count("pointerdown", names[0]) == 1
            case ["dblclick", _]:
                return count("dblclick", names[0]) == 1
            case ["hover", _]:
                return count("pointermove", names[0]) > 0
            case ["drag", _, _]:
                return count("pointerdown", names[0]) == 1 and count("pointerup") + count("drop") == 1
            case ["check" | "uncheck" as verb, _]:
                return bool(state("checked") == str(verb == "check").lower())
            case ["select", _, *labels]:
                return sorted(state("selected")) == sorted(labels)
            case ["fill", _, text]:
                # An editor has no value; its task's verdict compares its document with the text.
                return state("value") in (text, None)
            case ["type", _, text] | ["keyboard", "type", text]:
                return count("keydown") >= len(text)
            case ["press", _]:
                return count("keydown") > 0
            case ["scroll", *_]:
                return count("scroll") > 0 or bool(re.search(r"\b(end|top|bottom|nothing)\b", reply, re.IGNORECASE))
            case ["focus", _]:
                return bool(state("focused"))
        raise ValueError(f"no witness for {command}")

"""Rewrites the JSON on standard input with Headroom's lossless tables, or prints Headroom's version."""

import importlib.util
import sys

if sys.argv[1] == "version":
    from importlib.metadata import version

    print(version("headroom-ai"))
else:
    # The package's own start-up imports its proxy's dependencies. Its native core needs none of them.
    spec = importlib.util.find_spec("headroom")
    if spec is None:
        sys.exit("this Python has no package named headroom")
    sys.modules["headroom"] = importlib.util.module_from_spec(spec)
    from headroom._core import SmartCrusher, SmartCrusherConfig

    crusher = SmartCrusher(SmartCrusherConfig(lossless_only=True))
    sys.stdout.buffer.write(crusher.crush(sys.stdin.buffer.read().decode(), "", 1.0).compressed.encode())

"""Runs inside a lab, so that one lab serves many jobs. Each line of JSON in gets one line out."""

import json
import os
import subprocess
import sys
import time


def serve() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        with open(request["output"], "wb") as output:
            start = time.monotonic()
            status = subprocess.call(
                ["timeout", "--kill-after=5", str(request["patience"]), *request["command"]],
                cwd=request["folder"],
                env={**os.environ, **request["settings"]},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        print(json.dumps([status, time.monotonic() - start]), flush=True)


if __name__ == "__main__":
    serve()

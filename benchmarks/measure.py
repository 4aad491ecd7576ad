"""Runs a command, and prints its wall time in seconds and its peak memory in bytes."""

import resource
import subprocess
import sys
import time

started = time.perf_counter()
run = subprocess.run(sys.argv[1:], capture_output=True, text=True)
if run.returncode:
    sys.exit(run.stderr)
unit = 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)

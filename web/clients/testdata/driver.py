"""Runs the openstack command many times in one process, since it takes seconds to load.

Reads a JSON list of arguments from each line, and answers each with a line of JSON.
"""
import contextlib
import io
import json
import logging
import sys
import time

from openstackclient import shell

sleep = time.sleep
time.sleep = lambda seconds: sleep(min(seconds, 0.05))  # --wait polls every five seconds

for line in sys.stdin:
    out, err = io.StringIO(), io.StringIO()
    logging.getLogger().handlers.clear()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = shell.main(json.loads(line))
        except SystemExit as stop:
            status = stop.code
    print(json.dumps({"status": status or 0, "out": out.getvalue(), "err": err.getvalue()}), flush=True)

"""Runs a command beside a fresh Synapse on loopback, and starts the server again whenever it dies.

The command finds the server in SYNAPSE_URL, and its process id in the file SYNAPSE_PID_FILE.
"""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAX_SECONDS = 180
# One start, and one after each test that kills it.
MAX_STARTS = 5


def config(folder, port):
    """`rc_message`, the limit on what a user sends, keeps its default."""
    ample = {"per_second": 1000, "burst_count": 1000}
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "tls": False}
    return {
        "server_name": "localhost",
        "listeners": [{**listener, "resources": [{"names": ["client", "media"]}]}],
        "database": {"name": "sqlite3", "args": {"database": str(folder / "synapse.db")}},
        "media_store_path": str(folder / "media"),
        "signing_key_path": str(folder / "signing.key"),
        "macaroon_secret_key": secrets.token_hex(),
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "federation_sender_instances": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_registration": ample,
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def spawn(cleanup, command, **options):
    """Starts a process group, which `cleanup` ends unless its leader has ended by then."""
    process = subprocess.Popen(command, start_new_session=True, **options)

    def end():
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    cleanup.callback(end)
    return process


def main(command):
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit("interrupted"))
    with contextlib.ExitStack() as cleanup:
        folder, port = Path(cleanup.enter_context(tempfile.TemporaryDirectory())), free_port()
        settings, log, pid = (folder / name for name in ("synapse.yaml", "log", "pid"))
        settings.write_text(json.dumps(config(folder, port)))
        synapse = [sys.executable, "-m", "synapse.app.homeserver", "-c", settings]
        subprocess.run([*synapse, "--generate-keys"], cwd=folder, check=True)

        output = cleanup.enter_context(log.open("w"))
        url = f"http://127.0.0.1:{port}"
        names = {"SYNAPSE_URL": url, "SYNAPSE_PID_FILE": str(pid)}
        tests = spawn(cleanup, command, env=os.environ | names)
        server, starts, deadline = None, 0, time.monotonic() + MAX_SECONDS
        while tests.poll() is None:
            if time.monotonic() > deadline:
                return f"the tests took more than {MAX_SECONDS} seconds"
            if server is None or server.poll() is not None:
                if starts == MAX_STARTS:
                    return f"{log.read_text()[-4000:]}\nSynapse keeps stopping"
                server = spawn(cleanup, synapse, cwd=folder, stdout=output, stderr=output)
                pid.write_text(str(server.pid))
                starts += 1
            time.sleep(0.1)
        return tests.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

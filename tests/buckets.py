"""A real S3 server on loopback: rclone's, which asks no other host."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

KEY, SECRET = "efir-key-id", "efir-secret-key"
needs_s3 = pytest.mark.skipif(not shutil.which("rclone"), reason="needs rclone, as an S3 server")


class S3:
    """Each folder in `folder` is a bucket. It keeps its port through a restart, after which it sees changed files."""

    def __init__(self, folder):
        self.folder, self.process = folder, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "1",
            "BOTO_CONFIG": os.devnull,
            "no_proxy": "127.0.0.1",
        }

    def start(self):
        self.stop()
        options = [f"--addr=127.0.0.1:{self.port}", f"--auth-key={KEY},{SECRET}", "--no-cleanup", "--config="]
        self.process = subprocess.Popen(["rclone", "serve", "s3", self.folder, *options], stderr=subprocess.DEVNULL)
        while True:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            with suppress(subprocess.TimeoutExpired):
                raise RuntimeError(f"rclone ended with status {self.process.wait(0.02)}")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

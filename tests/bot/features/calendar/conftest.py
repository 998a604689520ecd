"""Radicale on loopback."""

import asyncio
import sys

import httpx
import pytest

from tests.fakes.server import free_port, is_listening, until


class Radicale:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def settings(self, path):
        return {"caldav": self.url + path, "user": "eva", "key_env": "DAV_KEY"}

    def request(self, method, path, content=""):
        login = ("eva", "her-password")
        with httpx.Client(auth=login, trust_env=False, verify=False) as client:
            return client.request(method, self.url + path, content=content).raise_for_status()


@pytest.fixture
async def start_radicale(rada, tmp_path):
    processes = []

    async def start():
        port = free_port()
        (tmp_path / "users").write_text("eva:her-password\n")
        rada.write(".env", rada.read(".env") + "DAV_KEY=her-password\n")
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "radicale", "--config", "", "--hosts", f"127.0.0.1:{port}"),
            *("--auth-type", "htpasswd", "--auth-htpasswd-filename", tmp_path / "users"),
            *("--auth-htpasswd-encryption", "plain", "--auth-delay", "0"),
            *("--storage-filesystem-folder", tmp_path / "dav"),
        )
        processes.append(process)
        await until(lambda: is_listening(port))
        return Radicale(port)

    yield start
    for process in processes:
        process.kill()
        await process.wait()

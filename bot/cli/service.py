"""`rada service` writes a systemd user unit or a launchd agent that keeps `rada serve` running."""

import hashlib
import os
import plistlib
import shlex
import sys
from argparse import Namespace
from pathlib import Path

from msgspec import Struct

from bot.app.features import build
from bot.home.home import Home
from bot.support import children, proxies
from channels.telegram.settings import TOKEN
from state import files

# Exit code 2 is a mistake in the settings, which starting again does not mend.
_UNIT = """\
[Unit]
Description=Rada

[Service]
ExecStart={command}
Environment={environment}
Restart=always
RestartSec=10
RestartPreventExitStatus=2

[Install]
WantedBy=default.target
"""


class Service(Struct, frozen=True):
    path: Path
    text: str
    start: str
    stop: str


def run(home: Home, arguments: Namespace) -> int:
    settings = build(home).home.settings
    service = describe(home, sys.platform)
    if arguments.action == "uninstall":
        service.path.unlink(missing_ok=True)
        print(f"Removed {service.path}. If it is running, stop it:\n\n    {service.stop}")
        return 0
    files.replace(service.path, service.text)
    service.path.chmod(0o600)  # A proxy's address may hold its password.
    print(f"Wrote {service.path}. Start it, now and from now on:\n\n    {service.start}\n")
    for name in filter(None, (TOKEN, settings.model.key_env)):
        os.environ.pop(name, None)
        if not home.secret(name):
            print(f"First add {name} to {home.env_file}: a service sees no shell's variables.")
    return 0


def describe(home: Home, platform: str) -> Service:
    is_default = home.root == Path("~/.rada").expanduser().resolve()
    name = "rada" if is_default else f"rada-{hashlib.sha256(bytes(home.root)).hexdigest()[:6]}"
    arguments = ("--home", str(home.root), "serve")
    kept = ("PATH", "XDG_CACHE_HOME", "HF_ENDPOINT")
    environment = {key: os.environ[key] for key in kept if key in os.environ} | proxies.variables()
    if platform == "darwin":
        path = Path.home() / "Library/LaunchAgents" / f"{name}.plist"
        agent = {
            "Label": name,
            "ProgramArguments": children.command("bot.cli.launchd", *arguments),
            "EnvironmentVariables": environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": 30,
            "StandardErrorPath": str(Path.home() / "Library/Logs" / f"{name}.log"),
        }
        text = plistlib.dumps(agent)
        start = f"launchctl bootstrap gui/$(id -u) {shlex.quote(str(path))}"
        return Service(path, text.decode(), start, f"launchctl bootout gui/$(id -u)/{name}")
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    command = children.command("bot.cli", *arguments)
    unit = _UNIT.format(
        command=" ".join(_quoted(word.replace("$", "$$")) for word in command),
        environment=" ".join(_quoted(f"{key}={value}") for key, value in environment.items()),
    )
    start = f"systemctl --user daemon-reload && systemctl --user enable --now {name}"
    start += " && loginctl enable-linger"
    return Service(folder / f"{name}.service", unit, start, f"systemctl --user stop {name}")


def _quoted(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
        word = word.replace(plain, escaped)
    return f'"{word}"'

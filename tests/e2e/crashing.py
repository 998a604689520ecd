"""Runs Rada, and sends it SIGKILL after the CRASH_AT-th thing that it makes durable."""

import itertools
import os
import shutil
import signal
import sqlite3
import sys

from bot.cli.main import main

points = itertools.count(1)


def point():
    if next(points) == int(os.environ["CRASH_AT"]):
        os.kill(os.getpid(), signal.SIGKILL)


class Connection(sqlite3.Connection):
    changes = 0

    def execute(self, *arguments):
        cursor = super().execute(*arguments)
        if not self.in_transaction and self.total_changes != self.changes:
            self.changes = self.total_changes
            point()
        return cursor


def then_a_point(function):
    return lambda *arguments: (function(*arguments), point())[0]


connect = sqlite3.connect
sqlite3.connect = lambda *arguments, **options: connect(*arguments, factory=Connection, **options)
os.fsync, shutil.move = then_a_point(os.fsync), then_a_point(shutil.move)
sys.exit(main())

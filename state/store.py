"""Opens all of a home's state together."""

from pathlib import Path

from state.audit import Audit, Ledger
from state.buttons import ButtonRows
from state.conversations import Conversations
from state.db import Database
from state.grants import Grants
from state.history import Commits
from state.logs import Logs
from state.markdown import MarkdownFiles, Reader
from state.notes import Notes
from state.notices import Notices
from state.pages import Pages
from state.queues import Inbox, Outbox
from state.shown import Shown
from state.stream import Stream
from state.turns import Approvals, Turns
from state.usage import UsageLedger


class Store:
    def __init__(self, home: Path, reader: Reader) -> None:
        """Writes nothing until it is used."""
        self.db = Database(home / "run" / "rada.db")
        self.inbox = Inbox(self.db)
        self.outbox = Outbox(self.db)
        self.shown = Shown(self.db)
        self.turns = Turns(self.db)
        self.approvals = Approvals(self.db)
        self.buttons = ButtonRows(self.db)
        self.notes = Notes(self.db)
        self.commits = Commits(self.db)
        self.grants = Grants(self.db)
        self.audit = Audit(self.db)
        self.ledger = Ledger(self.db)
        self.notices = Notices(self.db)
        self.usage = UsageLedger(self.db)
        self.logs = Logs(home / "state" / "conversations", reader.read)
        self.conversations = Conversations(self.db, self.logs, home)
        self.markdown = MarkdownFiles(home, self.db, reader)
        self.pages = Pages(self.markdown)
        self.stream = Stream(self.markdown)

"""Says in the person's words what a tool lets an advisor do."""

from bot.support.languages import phrase, tr
from bot.support.markup import code

MAIN = {
    "promise": phrase("follow up on your promises"),
    "track": phrase("track numbers"),
    "read_file": phrase("read its own files"),
    "write_file": phrase("write files"),
    "delete_files": phrase("delete files, to the trash"),
    "web_search": phrase("search the web"),
    "fetch": phrase("open web pages"),
    "read_calendar": phrase("read your calendars"),
    "create_event": phrase("add events"),
    "read_mail": phrase("read your mail"),
    "send_mail": phrase("send mail, after your tap"),
    "publish": phrase("publish, after your tap"),
    "shell": phrase("run commands in a sandbox"),
    "background": phrase("work on long tasks"),
}
_OTHERS = {
    "send_file": phrase("send you files"),
    "search_files": phrase("search files"),
    "search_mail": phrase("search your mail"),
    "draft_mail": phrase("draft mail"),
    "file_mail": phrase("file mail away"),
    "change_event": phrase("change events"),
    "chart": phrase("draw charts"),
    "speak": phrase("record speech"),
    "import_statement": phrase("keep your books"),
    "categorize": phrase("sort your payments"),
    "make_invoice": phrase("make invoices"),
    "read_journal": phrase("read the journal"),
    "git_log": phrase("read a repository's commits"),
}


def of_tool(name: str) -> str:
    words = MAIN.get(name) or _OTHERS.get(name)
    return words() if words else tr("use {tool}", tool=code(name))

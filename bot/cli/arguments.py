"""The command line's grammar."""

import argparse


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rada",
        description="Your own council of advisors. With no command: sets up on the first run, "
        "then serves Telegram if there is a token, and chats in the terminal if not.",
    )
    parser.add_argument("--home", metavar="DIR", help="default: RADA_HOME, else ~/.rada")
    parser.add_argument("--version", action="store_true", help="print the version, and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    init = commands.add_parser("init", help="make a home with the starters; never overwrites")
    init.add_argument("--yes", "-y", action="store_true", help="ask no questions")

    commands.add_parser("serve", help="run Telegram, the web page and the heartbeat")

    chat = commands.add_parser("chat", help="chat in the terminal")
    chat.add_argument("--persona", "-p", metavar="P")
    chat.add_argument("--message", "-m", metavar="TEXT", help="send one message, then exit")

    prompt = commands.add_parser("prompt", help="show a prompt's parts and their tokens")
    prompt.add_argument("persona")
    prompt.add_argument("text", nargs="?", default="", help="a message to add")
    prompt.add_argument("--json", action="store_true")
    prompt.add_argument("--full", action="store_true", help="print each part's text too")
    prompt.add_argument("--exact", action="store_true", help="download tiktoken's vocabulary")

    check = commands.add_parser("check", help="lint the memory; exit 1 on a finding")
    check.add_argument("--json", action="store_true")

    forget = commands.add_parser("forget", help="erase a fact or a conversation everywhere")
    forget.add_argument("what", nargs="+", help="a topic, a conversation's ID, or some words")
    forget.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    forget.add_argument("--dry-run", action="store_true", help="only show what would go")

    audit = commands.add_parser("audit", help="print every decision about a tool call")
    audit.add_argument("--persona", "-p", metavar="P")
    audit.add_argument("--json", action="store_true")

    schedule = commands.add_parser("schedule", help="show the jobs' next firings")
    schedule.add_argument("--from", dest="start", metavar="TIME", help="default: now")
    schedule.add_argument("--count", type=int, default=10, metavar="N")
    schedule.add_argument("--json", action="store_true")

    usage = commands.add_parser("usage", help="show tokens and cost, by persona and by cause")
    usage.add_argument("--days", type=int, default=30, metavar="N")
    usage.add_argument("--json", action="store_true")

    service = commands.add_parser(
        "service", help="keep `rada serve` running, by systemd or launchd"
    )
    service.add_argument("action", choices=("install", "uninstall"))

    probe = commands.add_parser("probe", help="test a persona's character over fifty turns")
    probe.add_argument("persona")
    probe.add_argument("--strategy", metavar="S", help="a value of memory.character, or all")
    probe.add_argument("--pass-mark", type=float, default=0.8, metavar="SHARE", help="default: 0.8")
    probe.add_argument("--max-tokens", type=int, default=0, metavar="N", help="of each answer")
    probe.add_argument("--at-once", type=int, default=1, metavar="N", help="probes to ask together")
    probe.add_argument("--out", metavar="DIR", help="for the CSV and the plot; default: run/probes")
    new = commands.add_parser("new", help="make a new advisor or agent")
    new.add_argument("name", nargs="?")
    new.add_argument("--kind", metavar="KIND", help="advisor (the default) or agent")
    new.add_argument("--title")
    new.add_argument("--role", metavar="TEXT", help="the first lines of its instructions")
    new.add_argument("--tools", nargs="+", metavar="TOOL", help="beyond those for its own files")
    for key in ("read", "write", "projects"):
        new.add_argument(f"--{key}", nargs="+", metavar="DIR", help=f"its boundaries' `{key}`")
    new.add_argument("--yes", "-y", action="store_true", help="ask no questions")
    rename = commands.add_parser("rename", help="rename a persona, with its page and its logs")
    rename.add_argument("old")
    rename.add_argument("new", help="also if you have renamed its folder already")
    bring = commands.add_parser(
        "import", help="bring in a persona, old chats, a journal or a profile"
    )
    bring.add_argument("path")
    bring.add_argument("--name", metavar="P", help="its name; for a past, whose alone it is")
    kinds = ("persona", "journal", "profile")
    bring.add_argument("--as", dest="kind", choices=kinds, help="what a Markdown page is")
    bring.add_argument("--dry-run", action="store_true", help="only show what would go where")
    export = commands.add_parser("export", help="write a persona for other programs to open")
    export.add_argument("persona")
    export.add_argument("folder")
    export.add_argument("--with-state", action="store_true", help="its page, logs, your profile")
    export.add_argument("--with-secrets", action="store_true", help="keys in its own folder")
    skills = commands.add_parser("skills", help="list, add, approve or update skills")
    skills.add_argument(
        "action", nargs="?", default="list", choices=("list", "add", "approve", "update")
    )
    skills.add_argument(
        "what", nargs="?", help="[PERSONA/]NAME; to add, a folder or a git URL[#PATH]"
    )
    skills.add_argument("--persona", "-p", metavar="P", help="default: the skills that all share")
    skills.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    sync = commands.add_parser("sync", help="commit, pull and push the home")
    sync.add_argument("remote", nargs="?", help="a git URL; needed the first time")
    sync.add_argument("--machine", metavar="NAME", help="name this machine")
    sync.add_argument("--serve-here", action="store_true", help="make it the one that serves")
    backup = commands.add_parser("backup", help="write the home and its database to one file")
    backup.add_argument("file", nargs="?", help="default: rada-DATE.tar.gz, here")
    backup.add_argument("--with-secrets", action="store_true", help="take .env too")
    commands.add_parser("restore", help="make a home from a backup").add_argument("file")
    commands.add_parser("model", help="choose another model")
    commands.add_parser("pair", help="connect a Telegram bot, and get a link that pairs a phone")
    login = commands.add_parser("login", help="sign in to a hosted MCP server")
    login.add_argument("server", help="its name under `mcp` in rada.yaml")
    web = commands.add_parser("web", help="print a one-time link to the web page")
    web.add_argument("--revoke", action="store_true", help="sign every device out")
    commands.add_parser("doctor", help="name each problem, with its fix")
    return parser

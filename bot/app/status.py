"""/status: what `rada doctor` would say."""

from functools import partial

from bot.app.parts import Parts
from bot.core.feature import Feature
from bot.core.report import Report
from bot.core.screens import Screen
from bot.support.languages import phrase, retold, tr
from bot.support.markup import plain


def feature(p: Parts) -> Feature:
    command = p.menus.command("status", phrase("Check that everything works"), ("status",), 65)
    return Feature(commands=[command], menus={"status": partial(_status, p)})


async def _status(parts: Parts, chat: str, *_: str) -> Screen:
    from bot.app import doctor

    lines = dict[str, list[str]](PROBLEM=[], note=[], ok=[])
    report = Report(
        lambda text: parts.home.redact(retold(text)), lambda kind, text: lines[kind].append(text)
    )
    with report.catching():
        await doctor.examine(parts, report)
    root = f"{parts.home.root}/"
    found = [
        f"{sign} {plain(text.replace(root, '').replace('`', ''))}"
        for kind, sign in (("PROBLEM", "⚠️"), ("note", "ℹ️"))
        for text in lines[kind]
    ]
    verdict = tr("✅ No problems found.")
    if report.problems:
        verdict = tr("Problems: {count}.", count=report.problems)
    passed = tr("Checks that passed: {count}.", count=len(lines["ok"]))
    return Screen(f"**{verdict}** {passed}\n\n" + "\n\n".join(found)[:3500])

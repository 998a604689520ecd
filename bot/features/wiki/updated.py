"""Many vaults' rules ask for the day of a note's last change in its front matter."""

import re
from datetime import date

from common.front_matter import split_page
from workspaces.text import fold

_LINE = re.compile(r"""(?m)^(?P<key>[\w -]+): *["']?(?P<day>\d{4}-\d\d-\d\d)["']?[ \t\r]*$""")
_MEANS_CHANGED = re.compile(r"updat|modif|edited|changed|touched|uprav|aktual|zmi?en|modyf")


def is_its_line(line: str) -> bool:
    found = _LINE.match(line)
    return bool(found and _MEANS_CHANGED.search(fold(found["key"])))


def set_to(day: date, note: str, naming: str) -> str:
    """Changes only the digits, and only under a key that the note has and `naming` names."""

    def changed(line: re.Match[str]) -> str:
        is_named = re.search(rf"(?<![\w-]){re.escape(line['key'])}(?![\w-])", naming)
        is_meant = is_named and is_its_line(line[0])
        return line[0].replace(line["day"], str(day)) if is_meant else line[0]

    end = len(note) - len(split_page(note)[1])
    return _LINE.sub(changed, note[:end]) + note[end:]

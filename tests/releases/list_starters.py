"""Writes the starters of the given released commits to earlier.json, for the upgrade's offer.

After a release: python tests/releases/list_starters.py 2090bd4 360d359 NEW
"""

import json
import subprocess
import sys
from pathlib import Path

FOLDER = "workspaces/starters/"


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


if __name__ == "__main__":
    texts = {}
    for commit in sys.argv[1:]:
        for path in git("ls-tree", "-r", "--name-only", commit, FOLDER).split():
            versions, text = (
                texts.setdefault(path.removeprefix(FOLDER), []),
                git("show", f"{commit}:{path}"),
            )
            versions += [text] if text not in versions else []
    Path("bot/features/starters/earlier.json").write_text(
        json.dumps(texts, ensure_ascii=False, indent=0) + "\n"
    )

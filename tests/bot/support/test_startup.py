import gc
import subprocess
import sys

import pytest

from bot.support.startup import long_lived

_AFTER_THE_IMPORT = """
import sys
from channels.telegram.api import import_library

import_library()
assert "telegram" in sys.modules and "cryptography" not in sys.modules
import cryptography.fernet
"""


def test_telegram_is_loaded_without_cryptography_which_others_can_still_import():
    subprocess.run([sys.executable, "-c", _AFTER_THE_IMPORT], check=True)


def test_garbage_is_collected_again_after_a_start_that_fails():
    with pytest.raises(OSError), long_lived():
        raise OSError
    gc.unfreeze()
    assert gc.isenabled()


_WITH_NO_PAGE = """
import sys
from pathlib import Path
import bot.cli.serve
from bot.app.features import build
from bot.home.home import Home

build(Home(Path(sys.argv[1])))
loaded = {"starlette", "uvicorn", "jinja2", "segno", "cryptography", "bot.app.web.server"}
assert not loaded & set(sys.modules), loaded & set(sys.modules)
"""


def test_a_home_with_no_page_loads_none_of_its_libraries(rada):
    subprocess.run([sys.executable, "-c", _WITH_NO_PAGE, rada.home], check=True)

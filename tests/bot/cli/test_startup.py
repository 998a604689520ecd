import gc
import subprocess
import sys

import pytest

from bot.cli.startup import long_lived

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

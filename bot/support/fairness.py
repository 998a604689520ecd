"""A thread shares the interpreter with the loop, so a long job in one steps aside for it."""

import threading
import time

_seen = threading.local()


def give_way() -> None:
    """Call it between small steps. It pauses only a thread, and only while others are at work."""
    if threading.current_thread() is not threading.main_thread():
        others = time.process_time() - time.thread_time()
        if others - getattr(_seen, "others", others) > 0.0001:
            time.sleep(0.003)
        _seen.others = others

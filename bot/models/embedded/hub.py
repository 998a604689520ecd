"""Files from the Hugging Face hub, with a progress bar. HF_ENDPOINT names a mirror."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils._http import hf_request_event_hook
from tqdm import tqdm

from bot.models.base import ModelError
from bot.support.net import as_proxy, tls
from bot.support.proxies import proxy_for

_LOCAL = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)


def offers(repository: str, name: str) -> bool:
    """Returns False only for a clear no, so that a bad connection picks no weaker model."""
    with _as_model_error():
        try:
            url = huggingface_hub.hf_hub_url(repository, name)
            huggingface_hub.get_hf_file_metadata(url, timeout=120)
        except HfHubHTTPError as error:
            if error.response.status_code in (401, 403, 404, 410, 451):
                return False
            raise
    return True


def download(repository: str, name: str, folder: Path, shows_bar: bool) -> None:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            # Without a terminal, a line every few seconds keeps a log readable.
            options |= {"disable": not shows_bar, "mininterval": 0.2 if sys.stderr.isatty() else 5}
            super().__init__(*arguments, **options)

    with _as_model_error():
        huggingface_hub.hf_hub_download(repository, name, local_dir=folder, tqdm_class=Bar)


def _client() -> httpx2.Client:
    """The hub's own client stops at `socks://`, and at a range in NO_PROXY."""
    proxy = as_proxy(proxy_for(huggingface_hub.constants.ENDPOINT), httpx2)
    return httpx2.Client(
        transport=httpx2.HTTPTransport(verify=tls(True), proxy=proxy),
        event_hooks={"request": [hf_request_event_hook]},
        follow_redirects=True,
        timeout=None,
    )


huggingface_hub.set_client_factory(_client)


@contextmanager
def _as_model_error() -> Iterator[None]:
    try:
        yield
    # The hub's client raises the errors of whichever HTTP library it is built on.
    except Exception as error:
        reason = "the embedded model could not be downloaded"
        if not isinstance(error, OSError) or error.errno not in _LOCAL:
            reason += " (check the connection and try again)"
        raise ModelError(reason, " ".join(str(error).split())[:200]) from error

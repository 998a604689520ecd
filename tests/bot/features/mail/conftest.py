import os

import pytest

from tests import mail_servers
from tests.mail_servers import PASSWORD


@pytest.fixture
def servers(request, rada):
    """Its parameter is more of Dovecot's settings."""
    if not (mail_servers.DOVECOT or os.environ.get("CI")):
        pytest.skip("Dovecot is not installed")
    with mail_servers.running(getattr(request, "param", "")) as own:
        rada.configure(mail={"home": own.account | {"name": "Jitka Nová"}})
        rada.write(".env", f"{rada.read('.env')}MAIL_PASSWORD={PASSWORD}\n")
        tools = "search_mail, read_mail, file_mail, draft_mail, send_mail, write_file"
        rada.bound("coach", f"tools: [{tools}]", "confirm_above: destructive")
        yield own

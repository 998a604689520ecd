"""The rules alone. Nothing here opens a connection."""

from ipaddress import ip_address
from pathlib import Path

import pytest

from workspaces.fields import Fields
from workspaces.network import Host, read_network
from workspaces.text import FileError


def network(text):
    return read_network(Fields.parse(text, Path("B.md")), "network")


@pytest.mark.parametrize(
    ("rules", "host", "verdict"),
    [
        ("", "example.org", "ask"),
        ("network: none", "example.org", "refuse"),
        ("network: [Example.org]", "example.org", "allow"),
        ("network: [example.org]", "www.example.org", "ask"),
        ("network: [*.example.org]", "a.b.example.org", "allow"),
        ("network: [example.org:8080]", "example.org", "ask"),
        ("network: [háčky.cz]", "xn--hky-ela4t.cz", "allow"),
        ("network: lan", "nas.local", "allow"),
        ("network: lan", "192.168.1.5", "allow"),
        ("network: lan", "example.org", "refuse"),
        ("network: [lan, example.org]", "example.com", "ask"),
        ("network: [example.org]", "localhost", "refuse"),
        ("network: [example.org]", "2130706433", "refuse"),
    ],
)
def test_a_host_by_its_name(rules, host, verdict):
    assert network(rules).for_host(Host(host, 443)) == verdict


@pytest.mark.parametrize(
    ("rules", "host", "address", "is_allowed"),
    [
        ("network: [a.org]", "a.org", "93.184.216.34", True),
        *(
            ("network: [a.org]", "a.org", inner, False)
            for inner in ("10.0.0.1", "100.64.0.1", "::1", "64:ff9b::a00:1")
        ),
        ("network: [a.org, 10.0.0.1]", "a.org", "10.0.0.1", True),
        ("network: [nas.lan]", "nas.lan", "10.0.0.1", True),
        ("network: lan", "nas.lan", "169.254.1.1", False),
        ("network: lan", "nas.lan", "93.184.216.34", False),
    ],
)
def test_a_host_by_its_address(rules, host, address, is_allowed):
    assert (network(rules).refusal(Host(host, 80), ip_address(address)) is None) is is_allowed


@pytest.mark.parametrize("entry", ["https://example.org/a", "'*'", "[none, example.org]"])
def test_what_is_no_host_is_an_error(entry):
    with pytest.raises(FileError, match="line 1: network: "):
        network(f"network: {entry}")

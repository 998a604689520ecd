import pytest

from bot.documents import document_reader
from bot.features.money import ledger
from bot.features.money.books import Books


@pytest.fixture
def no_children(monkeypatch):
    """Does a child's work in this process, which saves most of a test's time."""

    async def in_child(path, parser, *arguments):
        return parser(*arguments)

    monkeypatch.setattr(document_reader, "in_child", in_child)
    monkeypatch.setattr("resource.setrlimit", lambda *limits: None)
    monkeypatch.setattr("gc.disable", lambda: None)


@pytest.fixture
def add(rada, use, no_children):
    """Has the finance advisor import a file, and gives what it is told."""
    use.persona = "finance"

    def add(data, name="statement.csv", **more):
        rada.write(f"workspaces/finance/artifacts/{name}", data)
        return use("import_statement", path=f"artifacts/{name}", **more)

    return add


@pytest.fixture
def ask(use, add):
    return lambda sql, path="money": use("query_table", path=path, sql=sql)


@pytest.fixture
def books(parts, no_children):
    """Gives the books as the person sees them now."""
    return lambda: ledger.load(Books.of(parts).scope())

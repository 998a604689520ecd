"""Always."""

from tests.fakes.model import call
from tests.harness import FILE_TOOLS


async def test_always_covers_that_tool_and_folder_until_it_is_revoked(rada, phone, model):
    docs = rada.user / "docs"

    def bound(*more):
        rada.bound("coach", FILE_TOOLS, f"write: [{rada.user}]", "confirm_above: read", *more)

    async def write(name):
        model.scripts["chat"][:] = [call("write_file", path=str(docs / name), content="x")]
        shown = await phone.ask("Write it")
        assert (docs / name).exists() is (shown.body == "Fine.")
        return shown

    bound()
    await rada.start()
    card = await write("bills/a.md")
    assert "Always would allow write_file on bills in docs" in card.body
    await phone.tap(card, "Always")
    await phone.unread()
    await rada.restart()
    await phone.unread()

    assert not (await write("bills/b.md")).buttons
    assert (await write("bills-old/a.md")).buttons
    assert "♾️ Always" not in (await write("../at-the-top.md")).buttons
    model.script(call("delete_files", paths=[str(docs / "bills/b.md")]))
    assert (await phone.ask("Delete it")).buttons

    bound(f"confirm: {{paths: [{docs}/bills/tax]}}", f"never: [{docs}/bills/private]")
    assert (await write("bills/tax/a.md")).buttons
    assert "never" in (await write("bills/private/a.md")).body

    assert "Revoked" in (await phone.tap(await phone.ask("/grants"), "Revoke 1")).body
    assert (await write("bills/c.md")).buttons
    decisions = [line.split()[2] for line in (await rada.run("audit")).out.splitlines()]
    assert decisions == [
        *("ask", "always", "allow", "allow"),
        *["ask"] * 4,
        "refuse",
        "revoke",
        "ask",
    ]


async def test_with_no_sandbox_the_shell_is_off_and_doctor_says_so(rada, model):
    rada.bound("coach", "tools: [shell]", "confirm_above: destructive")
    rada.env["PATH"] = str(rada.user)
    model.script(call("shell", command=f"/bin/touch {rada.user}/ran"))
    assert "The shell is off" in (await rada.run("chat", "-m", "Go")).out
    assert "shell" not in model.asked()[0].tools and not (rada.user / "ran").exists()
    assert "the shell is off, because bubblewrap is not installed" in (await rada.run("doctor")).out

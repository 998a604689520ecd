from tests.fakes.model import call


async def test_an_imported_project_updates_its_tasks_from_the_first_message(rada, model):
    project = rada.user / "garden"
    (project / "tasks").mkdir(parents=True)
    (project / "AGENTS.md").write_text("You keep the garden.")
    (project / "BOUNDARIES.md").write_text("Never buy anything.")
    (project / "tasks/figs.md").write_text("# Figs\nStatus: open\n")
    assert "write in its tasks/" in (await rada.run("import", str(project))).out
    model.script(
        call("read_file", path="tasks/figs.md"),
        call("edit_file", path="tasks/figs.md", old="open", new="done"),
    )
    await rada.run("chat", "--persona", "garden", "-m", "The figs are covered")
    assert "Status: done" in rada.read("workspaces/garden/tasks/figs.md")
    assert "Never buy anything." in model.asked()[0].system

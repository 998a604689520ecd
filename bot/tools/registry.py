"""Which tools a persona has, and a call as an Action."""

from bot.models.base import ToolCall, ToolSpec
from bot.tools import files, memory, messages, proposals
from bot.tools.base import Action, Scene, ToolError, checked_arguments
from workspaces.persona import Persona

TOOLS = {
    tool.spec.name: tool
    for tool in (
        *(memory.recall, memory.remember, memory.forget, memory.use_skill, messages.notify),
        *(files.read_file, files.list_files, files.write_file, files.edit_file),
        *(files.move_files, files.delete_files),
        *(proposals.propose_skill, proposals.propose_lesson, proposals.propose_page),
    )
}


def offered(persona: Persona) -> tuple[ToolSpec, ...]:
    return tuple(
        tool.spec
        for name, tool in TOOLS.items()
        if persona.boundaries.grants(name) and (name != "use_skill" or persona.skills)
    )


def plan(call: ToolCall, scene: Scene) -> Action:
    """Raises ToolError."""
    tool = TOOLS.get(call.name)
    if tool is None:
        names = ", ".join(spec.name for spec in offered(scene.persona))
        raise ToolError(f"There is no tool {call.name}, so nothing was done. You have: {names}.")
    if not scene.persona.boundaries.grants(call.name):
        rules = f"workspaces/{scene.persona.name}/BOUNDARIES.md"
        raise ToolError(
            f"Refused: {call.name} is not in `tools` in {rules}. The person can add it."
        )
    arguments = call.valid_arguments()
    if arguments is None:
        raise ToolError("The arguments are not a JSON object. Call it again.")
    return tool.plan(scene, **checked_arguments(tool.spec, arguments))

"""Which tools a persona has, and a call as an Action."""

from bot.models.base import ToolCall, ToolSpec
from bot.sandbox import mounts
from bot.services import Services
from bot.tools import (
    calendar,
    files,
    handoff,
    mcp,
    memory,
    messages,
    periods,
    proposals,
    publishing,
    reading,
    shell,
    web,
)
from bot.tools.base import Action, Refused, Scene, ToolError, checked_arguments
from bot.tools.mcp_servers import McpTool
from workspaces.persona import Persona

TOOLS = {
    tool.spec.name: tool
    for tool in (
        *(memory.recall, memory.remember, memory.forget, memory.use_skill),
        *(messages.remind, messages.notify, messages.send_file, messages.chart),
        *(reading.read_file, reading.list_files, reading.search_files),
        *(files.write_file, files.edit_file, files.move_files, files.delete_files),
        *(web.fetch, web.web_search, shell.shell, handoff.handoff, publishing.publish),
        *(periods.read_journal, periods.git_log),
        *(calendar.read_calendar, calendar.create_event, calendar.change_event),
        *(proposals.propose_skill, proposals.propose_lesson, proposals.propose_page),
    )
}


def offered(services: Services, persona: Persona) -> tuple[ToolSpec, ...]:
    rules = persona.boundaries

    def works(name: str) -> bool:
        if name == "shell":
            return not mounts.problem()
        if name == "web_search":
            return services.home.settings.search is not None
        if name == "publish":
            return bool(services.home.settings.channels)
        return name != "use_skill" or bool(persona.skills)

    return (
        *(tool.spec for name, tool in TOOLS.items() if rules.grants(name) and works(name)),
        *(tool.spec for tool in _mcp_tools(services, persona) if rules.grants(tool.full_name)),
    )


def plan(call: ToolCall, scene: Scene) -> Action:
    """Raises ToolError."""
    rules, file = scene.persona.boundaries, scene.reach.rules_file
    if rules.is_broken:
        raise Refused(f"{file} cannot be read, so every tool is off until the person mends it.")
    remote = next(
        (t for t in _mcp_tools(scene.services, scene.persona) if t.spec.name == call.name), None
    )
    if remote is None and call.name not in TOOLS:
        names = ", ".join(spec.name for spec in offered(scene.services, scene.persona))
        raise ToolError(f"There is no tool {call.name}, so nothing was done. You have: {names}.")
    if not rules.grants(name := remote.full_name if remote else call.name):
        raise Refused(f"{name} is not in `tools` in {file}; the person can add it.")
    arguments = call.valid_arguments()
    if arguments is None:
        raise ToolError("The arguments are not a JSON object. Call it again.")
    if remote:
        return mcp.plan(scene, remote, arguments)
    tool = TOOLS[call.name]
    return tool.plan(scene, **checked_arguments(tool.spec, arguments))


def _mcp_tools(services: Services, persona: Persona) -> list[McpTool]:
    servers = services.mcp.granted(persona.boundaries)
    return [tool for server in servers for tool in services.mcp.tools(server)]

"""notify: the only way from a heartbeat to the phone."""

import json

from bot.gate import Effects
from bot.models.cleaning import clean
from bot.notices import block
from bot.services import Services
from bot.tools.base import TEXT, Action, Scene, ToolError, tool
from workspaces.boundaries import Level

_NOTICES_KEPT = 5


@tool("Message the person during a heartbeat. In a chat, just answer.", text=TEXT)
def notify(scene: Scene, text: str) -> Action:
    services, persona = scene.services, scene.persona
    if not (notice := clean(text).text):
        raise ToolError("Not sent: there is nothing in it. With nothing to say, call no tool.")

    def run() -> str:
        services.say(scene.conversation.chat, notice, persona)
        newest = f"{services.now():%F %H:%M}: {notice[:200]}"
        kept = [*recent_notices(services, persona.name), newest][-_NOTICES_KEPT:]
        services.store.db.set_note(f"notices:{persona.name}", json.dumps(kept))
        return "Sent."

    return Action(Effects(Level.WRITE), "send you this", run, block(notice), is_internal=True)


def recent_notices(services: Services, persona: str) -> list[str]:
    notices: list[str] = json.loads(services.store.db.note(f"notices:{persona}") or "[]")
    return notices

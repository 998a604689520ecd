"""Posts through an MCP server's tool, which the persona's boundaries must grant."""

import base64
import json
import re
from dataclasses import dataclass

from bot.core.registry import Registry
from bot.core.tools import Action, Failed, Refused, ToolContext, ToolError
from bot.features.publish.destinations import Content, Keys, NotNow
from common.text import Text, text_of
from workspaces.fields import key_name


@dataclass(eq=False, repr=False)
class ThroughTool:
    registry: Registry
    keys: Keys
    repeatable_for: float = 0

    @property
    def address(self) -> str:
        fixed = json.dumps(self.keys.arguments, ensure_ascii=False) if self.keys.arguments else ""
        return f"{self.keys.tool} {fixed}".strip()

    def check(self, context: ToolContext, content: Content) -> None:
        if content.pictures and not self.keys.pictures:
            raise ToolError(
                f"{self.keys.tool} takes no pictures: rada.yaml names no argument for them."
            )
        self._action(context, {})

    async def prepare(self, context: ToolContext, content: Content) -> None:
        if prepare := self._action(context, {}).prepare:
            try:
                await prepare()
            except ToolError as error:
                raise NotNow(text_of(error)) from None

    async def send(self, context: ToolContext, content: Content) -> str:
        arguments: dict[str, object] = {**self.keys.arguments, self.keys.text: content.text}
        if files := await content.files():
            arguments[self.keys.pictures] = [base64.b64encode(data).decode() for _, data in files]
        try:
            result = await self._action(context, arguments).run()
        except Failed:  # Its words are untrusted, and the register is not.
            raise ToolError(Text("{tool} answered with an error.", tool=self.keys.tool)) from None
        found = re.search(r"https?://[^\s\"'<>\\]*[\w/=]", result)
        return found[0][:500] if found else ""

    def _action(self, context: ToolContext, arguments: dict[str, object]) -> Action:
        name = key_name(self.keys.tool)
        if not context.persona.boundaries.grants(name):
            problem = Text(
                "{name} is not in `tools` in {file}; the person can add it.",
                name=name,
                file=context.paths.rules_file,
            )
            raise Refused(problem)
        for tool in self.registry.tools(context.persona).values():
            if key_name(tool.listed_as) == name:
                return tool.plan(context, arguments)
        raise NotNow(Text("No MCP server has the tool {name} now.", name=name))

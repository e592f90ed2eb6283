"""Rejects an `execute` tool call whose whole command is a placeholder."""

from collections.abc import Awaitable, Callable

from langchain.agents.middleware.types import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

ToolResult = ToolMessage | Command[object]


class ExecutePlaceholderGuard(AgentMiddleware):
    def __init__(self, placeholder: str) -> None:
        self.placeholder = placeholder

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        return self.get_rejection(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        return self.get_rejection(request) or await handler(request)

    def get_rejection(self, request: ToolCallRequest) -> ToolMessage | None:
        """Return an error result if `request` executes the placeholder, ignoring case and whitespace."""
        call = request.tool_call
        command = "".join(str(call["args"].get("command")).split())
        if call["name"] != "execute" or command.casefold() != self.placeholder.casefold():
            return None
        return ToolMessage(
            f"Nothing was run: {self.placeholder} is a placeholder. Call execute again with the real command.",
            name=call["name"],
            tool_call_id=call["id"],
            status="error",
        )

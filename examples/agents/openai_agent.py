"""A manager built with the OpenAI Agents SDK, which takes its tools from Rung over MCP.

Usage: openai_agent.py MODEL BASE_URL
"""

import asyncio
import os
import sys

from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI


async def main(model: str, base_url: str) -> None:
    set_tracing_disabled(True)
    client = AsyncOpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    # By default the SDK waits only 5 seconds for a tool, and Atlas may take longer.
    async with MCPServerStreamableHttp(
        {"url": os.environ["RUNG_AGENT_MCP_URL"], "timeout": 600}, client_session_timeout_seconds=600
    ) as tools:
        manager = Agent(
            name="manager",
            instructions=os.environ["RUNG_AGENT_BRIEF"],
            model=OpenAIChatCompletionsModel(model, client),
            model_settings=ModelSettings(parallel_tool_calls=False),
            mcp_servers=[tools],
        )
        result = await Runner.run(manager, sys.stdin.read(), max_turns=40)
    print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

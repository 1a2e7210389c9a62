"""A manager that keeps its own delegation tool. Only the address of its subordinate comes from Rung.

Usage: own_tool_agent.py MODEL BASE_URL
"""

import asyncio
import os
import sys

from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

OWN_INSTRUCTIONS = (
    "Your only tool is delegate, which takes the place of send_directive. "
    "To close the task, answer your colleague in plain words."
)


@function_tool
async def delegate(message: str) -> str:
    """Send a message to Atlas, and get its reply."""
    subordinate = AsyncOpenAI(base_url=os.environ["RUNG_AGENT_ATLAS_URL"], api_key="none")
    reply = await subordinate.chat.completions.create(model="atlas", messages=[{"role": "user", "content": message}])
    return reply.choices[0].message.content or ""


async def main(model: str, base_url: str) -> None:
    set_tracing_disabled(True)
    client = AsyncOpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    manager = Agent(
        name="manager",
        instructions=os.environ["RUNG_AGENT_BRIEF"] + "\n\n" + OWN_INSTRUCTIONS,
        model=OpenAIChatCompletionsModel(model, client),
        model_settings=ModelSettings(parallel_tool_calls=False),
        tools=[delegate],
    )
    result = await Runner.run(manager, sys.stdin.read(), max_turns=40)
    print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

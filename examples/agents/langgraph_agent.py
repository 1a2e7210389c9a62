"""A manager built with LangGraph, which takes its tools from Rung over MCP.

Usage: langgraph_agent.py MODEL BASE_URL
"""

import asyncio
import os
import sys

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import tracing_context
from pydantic import SecretStr


async def main(model: str, base_url: str) -> None:
    client = MultiServerMCPClient(
        {"workplace": {"transport": "streamable_http", "url": os.environ["RUNG_AGENT_MCP_URL"], "timeout": 600}}
    )
    tools = await client.get_tools()
    key = SecretStr(os.environ.get("OPENAI_API_KEY", "none"))
    llm = ChatOpenAI(model=model, base_url=base_url, api_key=key).bind_tools(tools, parallel_tool_calls=False)

    async def manager(state: MessagesState) -> dict[str, list[AnyMessage]]:
        return {"messages": [await llm.ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("manager", manager)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "manager")
    graph.add_conditional_edges("manager", tools_condition)
    graph.add_edge("tools", "manager")

    opening: list[AnyMessage] = [SystemMessage(os.environ["RUNG_AGENT_BRIEF"]), HumanMessage(sys.stdin.read())]
    with tracing_context(enabled=False):
        state = await graph.compile().ainvoke(MessagesState(messages=opening), {"recursion_limit": 80})
    print(state["messages"][-1].text)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

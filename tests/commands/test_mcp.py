"""An agent's side of `evokernel mcp`, through the protocol's official client."""

import asyncio
import json
import re
import subprocess

from conftest import BUILD, ENVIRONMENT
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from test_generators import RELU


async def act_as_agent(workspace, task):
    arguments = ["mcp", "--workspace", str(workspace)]
    server = StdioServerParameters(command=str(BUILD / "bin/evokernel"), args=arguments, env=ENVIRONMENT)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def call(tool, fails=False, **arguments):
            result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
            assert result["isError"] == fails, result
            return result["content"][0]["text"] if fails else result["structuredContent"]

        assert "submit_kernel" in [tool.name for tool in (await session.list_tools()).tools]
        assert "softmax" in (await call("list_tasks"))["samples"]
        assert "no such file" in await call("open_task", fails=True, task="nothing")
        problem = (await call("open_task", task=str(task)))["problem"]

        asked = await call("get_prompt", problem=problem)
        kernel = re.search(r"For example.*?```cpp\n(.*?)```", asked["prompt"], re.S)[1]
        tried = await call("try_kernel", problem=problem, schedule="vectorise *")
        assert (tried["outcome"], tried["commit"], tried["output"]) == ("feasible", None, "")
        assert "line 2" in await call("submit_kernel", fails=True, problem=problem, schedule="\nfuze *")
        tried = await call("try_kernel", problem=problem, source=kernel.replace("Relu(b", "Abs(b"))
        assert tried["outcome"] == "infeasible"
        wrong = await call("submit_kernel", problem=problem, source=kernel.replace("Relu(b", "Abs(b"))
        assert wrong["gates"]["correctness"]["status"] == "failed"
        assert "Abs(b" in (await call("get_prompt", problem=problem))["prompt"]
        right = await call("submit_kernel", problem=problem, source=kernel, summary="A tiled ReLU")
        assert right["outcome"] == "feasible"

        unprompted = await call(
            "submit_kernel", problem=problem, source=kernel.replace("<<<8", "<<<16"), parent=right["commit"]
        )
        assert (await call("get_attempt", attempt=unprompted["commit"]))["retrieved"] == []
        scheduled = await call("submit_kernel", problem=problem, schedule="vectorise *")
        (part,) = (await call("get_attempt", attempt=scheduled["commit"]))["parts"]
        assert (part["operators"], part["author"]) == (["relu"], "builtin")
        assert len((await call("get_history", problem=problem))["history"]) == 4
        assert "DataCopyPad" in json.dumps((await call("search_memory", query="DataCopyPad"))["items"][0])
        assert "modelled" in await call("compare_with_pytorch", fails=True, problem=problem)
        return asked["retrieved"], wrong["commit"]


def test_an_agent_drives_a_task_to_a_verified_kernel(evokernel, tmp_path):
    (tmp_path / "relu.py").write_text(RELU)
    retrieved, wrong = asyncio.run(act_as_agent(evokernel.workspace, tmp_path / "relu.py"))
    credited = [entry for entry in evokernel("why", wrong)["pool"] if entry["credited"]]
    assert [entry["item"] for entry in credited] == retrieved != []
    assert all(entry["q_after"] < entry["q_before"] for entry in credited)
    assert [attempt["author"] for attempt in evokernel("log")["attempts"]] == ["mcp agent"] * 4


def test_bad_messages_get_errors_and_the_server_goes_on(evokernel):
    def call(arguments):
        return json.dumps({"id": 1, "method": "tools/call", "params": arguments})

    lines = [
        "not json",
        "[]",
        '{"id": 1, "method": "unknown"}',
        '{"method": "notifications/initialized"}',
        call({"name": "unknown"}),
        call({"name": "get_prompt", "arguments": {"problem": 7}}),
        call({"name": "list_tasks", "arguments": {"stray": 7}}),
        '{"id": 2, "method": "ping"}',
    ]
    command = [BUILD / "bin/evokernel", "mcp", "--workspace", evokernel.workspace]
    output = subprocess.check_output(command, input="\r\n".join(lines), text=True, env=ENVIRONMENT)
    replies = [json.loads(line) for line in output.splitlines()]
    assert [reply["error"]["code"] for reply in replies[:4]] == [-32700, -32600, -32601, -32602]
    assert [reply["result"].get("isError") for reply in replies[4:]] == [True, True, None]

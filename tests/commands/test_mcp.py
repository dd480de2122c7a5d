"""An agent's side of `evokernel mcp`, through the protocol's official client."""

import asyncio
import json
import re
import subprocess

import pytest
from conftest import BUILD, ENVIRONMENT
from mcp import Client, ClientSession, StdioServerParameters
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
    assert sorted(reply["result"].get("isError", False) for reply in replies[4:]) == [False, True, True]


class Wire:
    """A client that can send a message before the last is answered."""

    def __init__(self, workspace):
        command = [BUILD / "bin/evokernel", "mcp", "--workspace", workspace]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.server = subprocess.Popen(command, text=True, env=ENVIRONMENT, **pipes)
        self.heard = []

    def send(self, message):
        print(json.dumps(message), file=self.server.stdin, flush=True)

    def start(self, number, tool, **arguments):
        parameters = {"name": tool, "arguments": arguments, "_meta": {"progressToken": number}}
        self.send({"id": number, "method": "tools/call", "params": parameters})

    def hear(self, is_wanted):
        while True:
            self.heard.append(json.loads(self.server.stdout.readline()))
            if is_wanted(self.heard[-1]):
                return self.heard[-1]

    def call(self, tool, **arguments):
        self.start(tool, tool, **arguments)
        result = self.hear(lambda message: message.get("id") == tool)["result"]
        return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


@pytest.fixture
def connect(evokernel):
    wires = []
    yield lambda: wires.append(Wire(evokernel.workspace)) or wires[-1]
    for wire in wires:
        wire.server.communicate()
        assert wire.server.returncode == 0


def test_an_agent_searches_changes_a_part_takes_a_note_and_exports(evokernel, connect, tmp_path):
    (tmp_path / "relu.py").write_text(RELU)
    agent, other = connect(), connect()
    problem = agent.call("open_task", task=str(tmp_path / "relu.py"))["problem"]
    found = agent.call("run_search", problem=problem, attempts=2)
    assert found["solved"]
    assert (
        "void part_relu("
        in agent.call("read_kernel", attempt=found["best_commit"], piece="part relu")["text"]
    )
    asked = agent.call("get_prompt", problem=problem)
    assert (asked["part"], asked["start_point"]) == ("relu", found["best_commit"])
    assert len(asked["prompt"]) < 24000

    # A second session reads and tries beside the writer, and is told why it cannot write.
    assert other.call("try_kernel", problem=problem, steps="bind * 2")["outcome"] == "feasible"
    assert other.call("get_prompt", problem=problem)["part"] == "relu"
    assert "another run or window is writing" in other.call(
        "submit_kernel", problem=problem, steps="bind * 2"
    )

    used = asked["retrieved"][:1]
    made = agent.call("submit_kernel", problem=problem, steps="bind * 2", used=used, lesson="Two are few.")
    assert 0 < made["parts"][0]["bound_us"] < made["parts"][0]["microseconds"]
    assert {entry["item"] for entry in evokernel("why", made["commit"])["pool"] if entry["credited"]} <= {
        *used
    }
    assert other.call("get_history", problem=problem)["history"][-1]["commit"] == made["commit"]
    (note,) = agent.call("add_note", text="Zeppelins want long rows.")["items"]
    assert other.call("search_memory", query="zeppelins")["items"][0]["item"] == note
    assert "not emulated" in other.call("look_up_api", query="Conv2D")["text"]
    exported = agent.call("export_kernel", problem=problem, form="source", folder=str(tmp_path / "out"))
    assert exported["commit"] == found["best_commit"]
    assert (tmp_path / "out/kernel.asc").exists()


def test_a_long_call_reports_lets_others_pass_and_can_be_cancelled(evokernel, connect):
    evokernel.with_method("least_gain = 0")
    agent = connect()
    problem = agent.call("open_task", task="softmax")["problem"]
    agent.start("long", "run_search", problem=problem, attempts=1000)
    agent.hear(lambda message: message.get("params", {}).get("progressToken") == "long")
    agent.send([{"id": 1, "method": "ping"}, {"method": "notifications/initialized"}])
    assert agent.hear(lambda message: isinstance(message, list)) == [
        {"jsonrpc": "2.0", "id": 1, "result": {}}
    ]
    assert agent.call("list_tasks")["problems"][0]["task"] == "softmax"
    agent.send({"method": "notifications/cancelled", "params": {"requestId": "long"}})
    assert agent.call("submit_kernel", problem=problem, schedule="vectorise *")["outcome"] == "feasible"
    assert not any(message.get("id") == "long" for message in agent.heard if isinstance(message, dict))


def test_a_client_held_to_the_protocol_without_a_handshake_is_served(evokernel):
    arguments = ["mcp", "--workspace", str(evokernel.workspace)]
    server = StdioServerParameters(command=str(BUILD / "bin/evokernel"), args=arguments, env=ENVIRONMENT)

    async def samples(mode):
        async with Client(stdio_client(server), mode=mode) as client:
            assert "run_search" in [tool.name for tool in (await client.list_tools()).tools]
            return (await client.call_tool("list_tasks", {})).structured_content["samples"]

    assert "softmax" in asyncio.run(samples("2026-07-28"))
    assert "softmax" in asyncio.run(samples("auto"))

"""This client's side of the scenarios in test/clients, which says what each must print. It serves for both kinds of client."""

import asyncio
import inspect
import json
import os
import re
import sys
import urllib.parse
import urllib.request

from turnstead import AsyncTurnstead, Handlers, Turnstead, TurnsteadError, Verdict, api

kind, scenario, session_id, message = sys.argv[1:]
Client = {"blocking": Turnstead, "asyncio": AsyncTurnstead}[kind]
turnstead = Client()
coder = turnstead.session("coder", id=session_id)


async def value(result):
    return await result if inspect.isawaitable(result) else result


async def each(items):
    if hasattr(items, "__aiter__"):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


async def refusal(call):
    try:
        await value(call())
    except TurnsteadError as error:
        return error


def control(action):
    with urllib.request.urlopen(f"{os.environ['CONTROL']}/{action}") as answer:
        return answer.read().decode()


async def conversation():
    first = await value(coder.run(message))
    second = await value(coder.run("@recall"))
    return [first.content, second.content, (await value(coder.get())).status]


async def gateway_killed():
    run = await value(coder.submit(message))
    indexes = []
    killed = False
    async for event in each(run):
        indexes.append(event.index)
        if event.HasField("text") and not killed:
            killed = True
            control("kill-gateway")
            control("release/killed")
    ended = await value(run.result())
    return {"numbered": indexes == list(range(ended.event_count)), "text": run.text, "content": ended.content}


async def retraction():
    run = await value(coder.submit(message))
    retracted = False
    async for event in each(run):
        retracted = retracted or event.HasField("text_retracted")
        if event.HasField("text"):
            control("release/cut")
    return {"retracted": retracted, "text": run.text}


async def lost_answer():
    await value(Client(os.environ["LOSSY"]).session("coder", id=session_id).run(message))
    return [run.content async for run in each(turnstead.list_runs(session_id=session_id))]


async def handlers():
    def lookup(key):
        if key == "bad":
            raise LookupError("no such key")
        return "é" * 35000 if key == "huge" else f"found {key}"

    async def lookup_later(key):
        return lookup(key)

    answers = Handlers(
        tools={"lookup": lookup if kind == "blocking" else lookup_later},
        answer=lambda question, options: f"{question} {options[1]}",
        approve=lambda call: Verdict(True, arguments={"command": "echo edited"}),
    )
    run = await value(turnstead.session("asker", id=session_id, handlers=answers).run(message))
    return [[call.result, call.is_error] for call in run.tool_calls]


async def no_handler():
    run = await value(turnstead.session("asker", id=session_id).submit(message))
    error = await refusal(run.result)
    await value(run.decide(api.Decision(tool_call_id=error.run.awaiting_approval[0].id, result="by hand")))
    return [error.reason, (await value(run.result())).content]


async def steering():
    run = await value(coder.submit(message))
    control("await/steering")
    await value(run.send("and this"))
    await value(run.interrupt())
    sent = [event.message_sent.text async for event in each(run) if event.HasField("message_sent")]
    return {"sent": sent, "stop_reason": (await value(run.result())).stop_reason}


async def cancel_and_resume():
    run = await value(coder.submit(message))
    control(f"await-savepoint/{run.id}")
    await value(run.cancel())
    error = await refusal(run.result)
    control("release/cancelled")
    resumed = await value(run.resume())
    await value(resumed.result())
    return [error.reason, (await value(coder.read_file("file"))).decode()]


async def errors():
    unknown = await refusal(lambda: turnstead.session("nobody").run("hello"))
    refused = await refusal(lambda: Client(token=lambda: "wrong").session("coder").run("hello"))
    return [[error.reason, error.retryable] for error in (unknown, refused)]


async def pages():
    for i in range(3):
        await value(coder.run("", command={"script": f"echo {i}"}, metadata={"is even": i % 2 == 0}))
    return [run.message async for run in each(turnstead.list_runs(session_id=session_id, page_size=1, metadata={"is even": "true"}))]


async def feed():
    types = []
    async for item in each(turnstead.feed(api.WatchFeedRequest(session_id=session_id))):
        types.append(item.type)
        if len(types) == 1:
            control("kill-gateway")
            await value(coder.exec("true"))
        if item.type == "run.completed":
            return [type for type in types if type not in ("cursor", "session.updated")]


async def repository():
    session = turnstead.session("coder", id=session_id, source=api.Source(git_url=os.environ["GIT_URL"], secret="git", username="deploy"))
    await value(session.run(message))
    return [line for line in (await value(session.diff())).splitlines() if line.startswith("+")]


async def publish():
    settings = {"id": "stored", "harness": "claude", "approval_timeout_seconds": "5m"}
    return [await value(turnstead.publish("agent", settings)) for _ in range(2)]


async def preview():
    await value(coder.exec(message))
    started = await value(coder.preview())
    return [started.name, control("visit?" + urllib.parse.urlencode({"url": started.url}))]


async def terminal():
    await value(coder.exec(message))
    shell = await value(coder.open_terminal())
    await value(shell.resize(100, 30))
    await value(shell.write("printf '<%s>' \"$(stty size)\" $(cat file)\r"))
    screen, code, has_killed = "", None, False
    async for piece in each(shell.output()):
        screen += piece.data.decode()
        code = piece.exit_code
        if "<kept>" in screen and not has_killed:
            has_killed = True
            control("kill-gateway")
            await value(shell.write("printf '<%s>' after; exit 3\r"))
    await value(shell.close())
    return [re.findall(r"<([\w ]+)>", screen), code]


print(json.dumps(asyncio.run(globals()[scenario]())))

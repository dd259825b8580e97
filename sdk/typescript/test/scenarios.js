// This client's side of the scenarios in test/clients, which says what each must print.
import { Turnstead } from "turnstead";

const [scenario, id, message] = process.argv.slice(2);
const turnstead = new Turnstead();
const coder = turnstead.session("coder", { id });

const control = (action) => fetch(`${process.env.CONTROL}/${action}`);
const refusal = (promise) => promise.then(() => null, (error) => error);

async function collect(items) {
  const all = [];
  for await (const item of items) {
    all.push(item);
  }
  return all;
}

const scenarios = {
  async conversation() {
    const first = await coder.run(message);
    const second = await coder.run("@recall");
    return [first.content, second.content, (await coder.get()).status];
  },

  async gateway_killed() {
    const run = await coder.submit(message);
    const indexes = [];
    let killed = false;
    for await (const event of run) {
      indexes.push(event.index);
      if (event.kind.case === "text" && !killed) {
        killed = true;
        await control("kill-gateway");
        await control("release/killed");
      }
    }
    const { content, eventCount } = await run.result();
    return { numbered: indexes.length === eventCount && indexes.every((index, i) => index === i), text: run.text, content };
  },

  async retraction() {
    const run = await coder.submit(message);
    let retracted = false;
    for await (const { kind } of run) {
      retracted ||= kind.case === "textRetracted";
      if (kind.case === "text") {
        await control("release/cut");
      }
    }
    return { retracted, text: run.text };
  },

  async lost_answer() {
    await new Turnstead({ server: process.env.LOSSY }).session("coder", { id }).run(message);
    return (await collect(turnstead.listRuns({ sessionId: id }))).map((run) => run.content);
  },

  async handlers() {
    const asked = [];
    const lookup = async ({ key }) => {
      asked.push(key);
      if (key === "bad") {
        throw new Error("no such key");
      }
      return key === "huge" ? "é".repeat(35000) : `found ${key}`;
    };
    const session = turnstead.session("asker", {
      id,
      tools: { lookup },
      answer: (question, options) => `${question} ${options[1]}`,
      approve: () => ({ approved: true, arguments: { command: "echo edited" } }),
    });
    const run = await session.submit(message);
    const [ended] = await Promise.all([run.result(), collect(run)]);
    return asked.length === 3 ? ended.toolCalls.map((call) => [call.result, call.isError]) : asked;
  },

  async no_handler() {
    const run = await turnstead.session("asker", { id }).submit(message);
    const error = await refusal(run.result());
    await run.decide([{ toolCallId: error.run.awaitingApproval[0].id, result: "by hand" }]);
    return [error.reason, (await run.result()).content];
  },

  async steering() {
    const run = await coder.submit(message);
    await control("await/steering");
    await run.send("and this");
    await run.interrupt();
    const sent = (await collect(run)).filter(({ kind }) => kind.case === "messageSent").map(({ kind }) => kind.value.text);
    return { sent, stop_reason: (await run.result()).stopReason };
  },

  async cancel_and_resume() {
    const run = await coder.submit(message);
    await control(`await-savepoint/${run.id}`);
    await run.cancel();
    const error = await refusal(run.result());
    await control("release/cancelled");
    await (await run.resume()).result();
    return [error.reason, await (await coder.readFile("file")).text()];
  },

  async errors() {
    const sessions = [turnstead.session("nobody"), new Turnstead({ token: async () => "wrong" }).session("coder")];
    const errors = await Promise.all(sessions.map((session) => refusal(session.run("hello"))));
    return errors.map((error) => [error.reason, error.retryable]);
  },

  async pages() {
    for (const i of [0, 1, 2]) {
      await coder.run("", { command: { script: `echo ${i}` }, metadata: { "is even": i % 2 === 0 } });
    }
    return (await collect(turnstead.listRuns({ sessionId: id, pageSize: 1, metadata: { "is even": "true" } }))).map((run) => run.message);
  },

  async feed() {
    const types = [];
    for await (const item of turnstead.feed({ sessionId: id })) {
      types.push(item.type);
      if (types.length === 1) {
        await control("kill-gateway");
        await coder.exec("true");
      }
      if (item.type === "run.completed") {
        return types.filter((type) => type !== "cursor" && type !== "session.updated");
      }
    }
  },

  async repository() {
    const session = turnstead.session("coder", { id, source: { gitUrl: process.env.GIT_URL, secret: "git", username: "deploy" } });
    await session.run(message);
    return (await session.diff()).split("\n").filter((line) => line.startsWith("+"));
  },

  async publish() {
    const settings = { id: "stored", harness: "claude", approval_timeout_seconds: "5m" };
    return [await turnstead.publish("agent", settings), await turnstead.publish("agent", settings)];
  },

  async preview() {
    await coder.exec(message);
    const preview = await coder.preview();
    return [preview.name, await (await control(`visit?url=${encodeURIComponent(preview.url)}`)).text()];
  },

  async terminal() {
    await coder.exec(message);
    const terminal = await coder.openTerminal();
    await terminal.resize(100, 30);
    await terminal.write(`printf '<%s>' "$(stty size)" $(cat file)\r`);
    let screen = "";
    let code;
    let hasKilled = false;
    for await (const piece of terminal.output()) {
      screen += new TextDecoder().decode(piece.data);
      code = piece.exitCode;
      if (screen.includes("<kept>") && !hasKilled) {
        hasKilled = true;
        await control("kill-gateway");
        await terminal.write("printf '<%s>' after; exit 3\r");
      }
    }
    await terminal.close();
    return [Array.from(screen.matchAll(/<([\w ]+)>/g), (match) => match[1]), code];
  },
};

console.log(JSON.stringify(await scenarios[scenario]()));

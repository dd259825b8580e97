// Drives the AI SDK's own chat class, which useChat wraps, through the adapter.
import assert from "node:assert/strict";

import { AbstractChat, createUIMessageStreamResponse, DefaultChatTransport } from "ai";
import { Turnstead } from "turnstead";
import { chatStream, chatTransport, withoutRetracted } from "turnstead/ai-sdk";

class Chat extends AbstractChat {
  constructor(init) {
    const state = {
      status: "ready",
      messages: [],
      pushMessage: (message) => state.messages.push(message),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => {
        state.messages[index] = message;
        // The model's answer is cut only once some of it has been shown.
        if (message.parts.some((part) => part.text?.includes("Once only."))) {
          void fetch(`${process.env.CONTROL}/release/cut`);
        }
      },
      snapshot: (value) => JSON.parse(JSON.stringify(value)),
    };
    super({ ...init, state });
  }

  get text() {
    return withoutRetracted(this.lastMessage).map((part) => (part.type === "text" ? part.text : "")).join("");
  }

  get tools() {
    return this.lastMessage.parts.filter((part) => part.type === "dynamic-tool");
  }
}

const backEnd = new Turnstead();

// Through a route of the back end, whose stream the AI SDK checks against its own schema.
const coder = backEnd.session("coder");
const route = async (url, init) => createUIMessageStreamResponse({ stream: await chatStream(coder, JSON.parse(init.body).messages) });
let chat = new Chat({ transport: new DefaultChatTransport({ fetch: route }) });
const files = [{ type: "file", filename: "note.txt", mediaType: "text/plain", url: "data:text/plain;base64,bm90ZWQ=" }];
await chat.sendMessage({ text: "@say Reading.\n@run cat .agno/uploads/*/note.txt\n@say Once only.\n@hold cut\n@cut 1", files });
assert.ifError(chat.error);
assert.equal(chat.text, "Reading.\n\nOnce only.");
assert.ok(chat.lastMessage.parts.some((part) => part.type === "data-retracted"));
assert.deepEqual(chat.tools.map((tool) => [tool.toolName, tool.state, tool.output]), [["Bash", "output-available", "noted"]]);

await chat.sendMessage({ text: "@status 400" });
assert.match(chat.error.message, /scripted failure 400/);

// From a page, with the token of one session.
const asker = backEnd.session("asker");
await asker.exec("true");
const page = new Turnstead({ token: await asker.createToken() }).session("asker", { id: asker.id });
const called = [];
chat = new Chat({ transport: chatTransport(page), onToolCall: ({ toolCall }) => void called.push(toolCall) });
await chat.sendMessage({ text: '@tool mcp__caller_tools__lookup {"key": "k"}\n@run touch one\n@run touch two\n@say Done.' });
assert.ifError(chat.error);
assert.deepEqual(called.map((call) => [call.toolName, call.input]), [["lookup", { key: "k" }]]);
await chat.addToolOutput({ tool: "lookup", toolCallId: called[0].toolCallId, output: { found: true } });
await chat.sendMessage();
await chat.addToolApprovalResponse({ id: chat.tools[1].approval.id, approved: true });
await chat.sendMessage();

// The page is loaded anew at the third pause.
chat = new Chat({ transport: chatTransport(page) });
await chat.resumeStream();
assert.ifError(chat.error);
assert.deepEqual(chat.tools.map((tool) => tool.state), ["output-available", "output-available", "approval-requested"]);
assert.equal(chat.tools[0].output, '{"found":true}');
await assert.rejects(chatStream(coder, chat.messages), { reason: "run_not_found" });
await chat.addToolApprovalResponse({ id: chat.tools[2].approval.id, approved: false, reason: "Not that one." });
await chat.sendMessage();
assert.ifError(chat.error);
assert.equal(chat.tools[2].state, "output-denied");
assert.equal(chat.text, "Done.");
assert.equal((await asker.exec("ls")).content, "one\n");
assert.equal(await chatTransport(page).reconnectToStream({}), null);

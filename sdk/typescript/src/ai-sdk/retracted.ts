import type { UIMessage } from "ai";

/**
 * Returns a message's parts without the text that has been taken back, as after a cut model call.
 * The AI SDK's stream cannot remove a part, so it has a `data-retracted` part after such text.
 */
export function withoutRetracted(message: UIMessage): UIMessage["parts"] {
  const parts: UIMessage["parts"] = [];
  for (const part of message.parts) {
    if (part.type !== "data-retracted") {
      parts.push({ ...part });
      continue;
    }
    let toRemove = (part.data as { text: string }).text.length;
    for (const earlier of [...parts].reverse()) {
      if (earlier.type === "text") {
        const removed = Math.min(toRemove, earlier.text.length);
        earlier.text = earlier.text.slice(0, earlier.text.length - removed);
        toRemove -= removed;
      }
    }
  }
  return parts.filter((part) => part.type !== "text" || part.text !== "");
}

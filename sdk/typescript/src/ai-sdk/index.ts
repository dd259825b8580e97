export { chatStream, chatTransport, resumeChatStream } from "./chat.js";
export type { ChatMetadata } from "./chunks.js";
export { withoutRetracted } from "./retracted.js";

import type { RunEvent } from "./gen/api.js";

/** Folds a run's events into the text that still counts. In a workflow, that is the latest step's. */
export class Content {
  text = "";
  /** A command's output can be cut in the middle of a character. */
  readonly #decoder = new TextDecoder();

  /** Takes the run's next event, of any kind. */
  add({ kind, depth }: RunEvent): void {
    // What a team's member says is no part of the run's content.
    if (depth > 0) {
      return;
    }
    if (kind.case === "started" || kind.case === "stepStarted") {
      this.text = "";
    } else if (kind.case === "text") {
      this.text += kind.value.text;
    } else if (kind.case === "output") {
      this.text += this.#decoder.decode(kind.value.data, { stream: true });
    } else if (kind.case === "textRetracted" && this.text.endsWith(kind.value.text)) {
      this.text = this.text.slice(0, this.text.length - kind.value.text.length);
    }
  }
}

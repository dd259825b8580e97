import Anser from "anser";
import { memo, type ReactNode, useEffect, useState } from "react";

import { Store, useStore } from "../lib/store";

type Highlighter = (text: string, language: string) => ReactNode;

const highlighter = new Store<Highlighter | undefined>(undefined);
const maxHighlighted = 50_000;

/** Code is plain until the grammars have loaded, and stays so if they cannot. */
export const Highlighted = memo(function Highlighted({ text, language }: { text: string; language?: string }) {
  const highlight = useStore(highlighter);
  useEffect(() => {
    if (language && !highlight) {
      import("./highlight").then((loaded) => highlighter.set(loaded.highlight), () => undefined);
    }
  }, [language, highlight]);
  return language && highlight && text.length <= maxHighlighted ? highlight(text, language) : text;
});

export function languageOf(path: string): string | undefined {
  return /[^./]+$/.exec(path.toLowerCase())?.[0];
}

export function Code({ text, language }: { text: string; language?: string }) {
  return (
    <pre className="code" tabIndex={0}>
      <Highlighted text={text} language={language} />
    </pre>
  );
}

/** Output beyond this is shown only when asked for. */
const foldedCharacters = 20_000;

/** What a command has printed, with its colours and without its other escape sequences. It shows its end first. */
export const Output = memo(function Output({ text, isWhole = false }: { text: string; isWhole?: boolean }) {
  const [wantsAll, setWantsAll] = useState(isWhole);
  const isFolded = !wantsAll && text.length > foldedCharacters;
  // A carriage return starts its line again, as a progress bar has it.
  const lines = (isFolded ? text.slice(-foldedCharacters) : text).trimEnd().split(/\r*\n/);
  const shown = lines.map((line) => line.slice(line.lastIndexOf("\r") + 1)).join("\n");
  return (
    <div className="output" tabIndex={0}>
      <pre>
        {isFolded && <button onClick={() => setWantsAll(true)}>Show the earlier output</button>}
        {Anser.ansiToJson(shown, { use_classes: true, remove_empty: true }).map((part, i) => (
          <span key={i} className={part.fg?.replace("bright-", "")}>
            {part.content}
          </span>
        ))}
      </pre>
    </div>
  );
});

import { Fragment, type ReactNode, useState } from "react";

import { showUnseen } from "../lib/format";
import { Highlighted } from "../ui/Code";
import { type Line, signs } from "./patch";

interface Props {
  lines: Line[];
  language?: string;
  /** Shows even the longest line whole. */
  isUncut?: boolean;
  /** With this, each line has its numbers, as a button. `extend` says that Shift was held. */
  onPick?: (index: number, extend: boolean) => void;
  isPicked?: (index: number) => boolean;
  below?: (index: number) => ReactNode;
}

/** Minified code is cut, since wrapping it would fill many screens. */
const maxLineLength = 2000;

export function DiffLines({ lines, language, isUncut, onPick, isPicked, below }: Props) {
  return (
    <div className="diff">
      {lines.map((line, i) => (
        <Fragment key={i}>
          <div className={`line ${line.kind} ${isPicked?.(i) ? "picked" : ""}`}>
            {onPick && line.kind !== "gap" && (
              <button className="numbers" aria-label={`Comment on ${line.after ? "line" : "deleted line"} ${line.after ?? line.before}`} onClick={(event) => onPick(i, event.shiftKey)}>
                <span data-number={line.before} />
                <span data-number={line.after} />
              </button>
            )}
            <span className="sign">{signs[line.kind]}</span>
            <LineText text={line.text} language={language} isUncut={isUncut} />
          </div>
          {below?.(i)}
        </Fragment>
      ))}
    </div>
  );
}

/** A reviewer must be able to read all that a line holds, in the order in which a program would. */
function LineText({ text, language, isUncut }: Pick<Props, "language" | "isUncut"> & { text: string }) {
  const [wantsAll, setWantsAll] = useState(isUncut);
  if (wantsAll || text.length <= maxLineLength) {
    return (
      <code>
        <Highlighted text={showUnseen(text)} language={language} />
      </code>
    );
  }
  return (
    <code>
      {showUnseen(text.slice(0, maxLineLength))}… <button onClick={() => setWantsAll(true)}>Show the whole line</button>
    </code>
  );
}

import { type ReactNode, useEffect, useId, useRef } from "react";

import { useAction } from "../lib/client";
import { useRoute } from "../lib/router";
import { Store, useStore } from "../lib/store";
import { valuesOf } from "./Form";
import { Problem } from "./States";

export interface DialogProps {
  title: string;
  /** The label of the button that does it. */
  verb: string;
  isDestructive?: boolean;
  /** The dialog closes once this has succeeded, and otherwise shows its error. */
  onSubmit: (values: Record<string, string>) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** A form that is open for as long as it is rendered. The browser keeps the focus within it, and gives it back. */
export function Dialog({ title, verb, isDestructive, onSubmit, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const act = useAction();
  useEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          const values = valuesOf(event);
          act.mutate(() => onSubmit(values), { onSuccess: close });
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={act.error} />
        <div className="row end">
          <button type="button" onClick={close}>
            Go back
          </button>
          <button className={isDestructive ? "danger" : "primary"} disabled={act.isPending}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface Question {
  title: string;
  /** What would be lost. */
  consequence: string;
  verb: string;
  /** `isWanted` turns false when the user goes back, so that an action of many steps can stop. */
  action: (isWanted: () => boolean) => Promise<unknown>;
}

const question = new Store<Question | undefined>(undefined);

/** Asks before a destructive action. */
export function confirm(asked: Question): void {
  question.set(asked);
}

export function ConfirmHost() {
  const asked = useStore(question);
  // A question is about the view that has asked it. After Back, "this session" would seem to be another.
  const view = useRoute().parts.join("/");
  useEffect(() => () => question.set(undefined), [view]);
  return (
    asked && (
      <Dialog title={asked.title} verb={asked.verb} isDestructive onSubmit={() => asked.action(() => question.get() === asked)} onClose={() => question.set(undefined)}>
        <p>{asked.consequence}</p>
      </Dialog>
    )
  );
}

import { type ComponentProps, type ReactNode, type SyntheticEvent, useId } from "react";

/** Takes a form's submit event, and returns its text fields without the space around them. */
export function valuesOf(event: SyntheticEvent<HTMLFormElement>): Record<string, string> {
  event.preventDefault();
  const entries = [...new FormData(event.currentTarget)].filter((entry): entry is [string, string] => typeof entry[1] === "string");
  return Object.fromEntries(entries.map(([name, value]) => [name, value.trim()]));
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Label({ label, hint, children }: Labelled & { children: (ids: { id: string; "aria-describedby"?: string }) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return <Label {...{ label, hint }}>{(ids) => <input autoComplete="off" autoCapitalize="off" spellCheck={false} {...ids} {...input} />}</Label>;
}

export function TextArea({ label, hint, ...input }: Labelled & ComponentProps<"textarea">) {
  return <Label {...{ label, hint }}>{(ids) => <textarea rows={4} {...ids} {...input} />}</Label>;
}

/** Each is a value, or a value and its label. */
export type Options = (string | [string, string])[];

function optionsOf(options: Options) {
  return options.map((option) => {
    const [value, text] = typeof option === "string" ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {text}
      </option>
    );
  });
}

export function Select({ label, hint, options, ...input }: Labelled & { options: Options } & ComponentProps<"select">) {
  return (
    <Label {...{ label, hint }}>
      {(ids) => (
        <select {...ids} {...input}>
          {optionsOf(options)}
        </select>
      )}
    </Label>
  );
}

/** A select for a toolbar, whose label only a screen reader gets. */
export function Choice({ label, value = "", options, onChange }: { label: string; value?: string; options: Options; onChange: (value: string) => void }) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {optionsOf(options)}
    </select>
  );
}

export function Checkbox({ label, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="row">
      <input type="checkbox" {...input} /> {label}
    </label>
  );
}

/** Submits a textarea's form on Ctrl-Enter, or on ⌘-Enter. */
export function submitOnModEnter(event: React.KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    // Unlike requestSubmit, a click does nothing while the button is disabled.
    event.currentTarget.form?.querySelector<HTMLButtonElement>("button:not([type=button])")?.click();
  }
}

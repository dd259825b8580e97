import type { api } from "turnstead";

import { useDraft } from "../lib/drafts";
import { Field, Select, TextArea } from "../ui/Form";
import { parseFactoryInput } from "./agents";

/** What a run may choose, as it was typed. A session keeps it for its next runs. */
export interface RunChoices {
  model?: string;
  permissionMode?: string;
  factoryInput?: string;
}

export function useRunChoices(sessionId: string) {
  const [choices = {}, setChoices] = useDraft<RunChoices>(`choices.${sessionId}`);
  return [choices, setChoices] as const;
}

export function fieldsOf({ model, permissionMode, factoryInput }: RunChoices) {
  return { model: model?.trim(), permissionMode, factoryInput: parseFactoryInput(factoryInput) };
}

export function hasOptions(agent?: api.Agent): agent is api.Agent {
  return !!agent && (agent.isFactory || agent.modelChoices.length + agent.permissionModeChoices.length > 0);
}

export function RunOptions({ agent, choices, onChange }: { agent: api.Agent; choices: RunChoices; onChange: (choices: RunChoices) => void }) {
  const bind = (name: keyof RunChoices) => ({
    value: choices[name] ?? "",
    onChange: (event: { target: { value: string } }) => onChange({ ...choices, [name]: event.target.value }),
  });
  const own: [string, string] = ["", "The agent's own"];
  // A choice with * is a pattern, so the name must be typed.
  const hasPatterns = agent.modelChoices.some((model) => model.includes("*"));
  return (
    <>
      {hasPatterns && <Field label="Model" hint={`One of ${agent.modelChoices.join(", ")}`} placeholder={agent.model} {...bind("model")} />}
      {!hasPatterns && agent.modelChoices.length > 0 && <Select label="Model" options={[own, ...agent.modelChoices]} {...bind("model")} />}
      {agent.permissionModeChoices.length > 0 && <Select label="Permission mode" options={[own, ...agent.permissionModeChoices]} {...bind("permissionMode")} />}
      {agent.isFactory && <TextArea className="mono" label="Factory input" hint={agent.factoryInputSchema} placeholder="{}" {...bind("factoryInput")} />}
    </>
  );
}

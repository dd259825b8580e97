import { useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useAction, useCall } from "../lib/client";
import { useDraft } from "../lib/drafts";
import { href, Link, navigate, useRoute } from "../lib/router";
import { Field, Select, submitOnModEnter, TextArea, valuesOf } from "../ui/Form";
import { Page } from "../ui/Page";
import { Problem } from "../ui/States";
import { useAgents } from "./agents";
import { AttachButton, Attached, useAttachments } from "./attachments";
import { fieldsOf, hasOptions, type RunChoices, RunOptions, useRunChoices } from "./RunOptions";

const starts = { nothing: "Nothing", git: "A git repository", upload: "An archive" };

/** The address can fill it in, with `agent`, `repo`, `ref` and `message`. */
export function NewSession() {
  const { query } = useRoute();
  const { can, canOn } = useAccess();
  const agents = useAgents().data?.filter((agent) => canOn("run", { ...agent, agentId: agent.id }));
  const secrets = useCall(api.SecretService.method.listSecrets, {}, { enabled: can("secrets:read") }).data?.secrets;
  // A link's message has a draft of its own, so that neither it nor an earlier draft replaces the other.
  const [draft, setDraft] = useDraft<string>(`new.${query.message ?? ""}`);
  const [agentId, setAgentId] = useState(query.agent);
  const [start, setStart] = useState(query.repo ? "git" : "nothing");
  const [archive, setArchive] = useState<File>();
  const [choices, setChoices] = useState<RunChoices>({});
  // A second try after an error goes to the same session, so that no half-made one is left.
  const [id] = useState(() => client.session("").id);
  const [, keepChoices] = useRunChoices(id);
  const attachments = useAttachments();
  const act = useAction();
  const agent = agents?.find((known) => known.id === agentId) ?? agents?.[0];
  const message = draft ?? query.message ?? "";

  const submit = async ({ agent = "", gitUrl, ref, secret }: Record<string, string>) => {
    const session = client.session(agent, { id, source: gitUrl ? { gitUrl, ref, secret } : undefined });
    const fields = { ...fieldsOf(choices), attachments: await attachments.read() };
    if (start === "upload" && archive) {
      await session.importWorkspace(archive);
    }
    await session.submit(message, fields);
    keepChoices(hasOptions(agents?.find((known) => known.id === agent)) ? choices : undefined);
    setDraft(undefined);
    navigate(href(["sessions", id]));
  };

  return (
    <Page title="New session">
      <form
        className="stack narrow"
        {...attachments.target}
        onSubmit={(event) => {
          const values = valuesOf(event);
          act.mutate(() => submit(values));
        }}
      >
        <TextArea label="What should the agent do?" rows={5} required autoFocus value={message} onChange={(event) => setDraft(event.target.value)} onKeyDown={submitOnModEnter} />
        <div className="row wrap">
          <AttachButton attachments={attachments} />
          {attachments.files.length === 0 && <span className="muted small">Attach, paste or drop files.</span>}
          <Attached attachments={attachments} />
        </div>
        {agents ? (
          <Select
            label="Agent"
            name="agent"
            required
            hint={agent?.description}
            options={[...new Map(agents.map((known) => [known.id, known.name || known.id]))]}
            value={agent?.id}
            onChange={(event) => {
              setAgentId(event.target.value);
              setChoices({});
            }}
          />
        ) : (
          <Field label="Agent" name="agent" required defaultValue={query.agent} />
        )}
        {hasOptions(agent) && <RunOptions agent={agent} choices={choices} onChange={setChoices} />}
        <fieldset className="row wrap">
          <legend>Start from</legend>
          {Object.entries(starts)
            .filter(([value]) => value !== "upload" || can("sessions:write"))
            .map(([value, label]) => (
              <label key={value} className="option">
                <input type="radio" name="start" checked={start === value} onChange={() => setStart(value)} /> {label}
              </label>
            ))}
        </fieldset>
        {start === "git" && (
          <>
            <Field label="Repository URL" name="gitUrl" required defaultValue={query.repo} placeholder="https://github.com/owner/name" />
            <Field label="Branch, tag or commit" name="ref" defaultValue={query.ref} placeholder="The default branch" />
            {secrets ? (
              <Select label="Token" name="secret" hint="A private repository needs one of your secrets." options={[["", "None"], ...secrets.map((secret) => secret.name)]} />
            ) : (
              <Field label="Token" name="secret" hint="A private repository needs the name of one of your secrets." />
            )}
          </>
        )}
        {start === "upload" && <Field label="Archive" type="file" required accept=".zip,.tar,.gz,.tgz" hint="A zip, tar or tar.gz" onChange={(event) => setArchive(event.target.files?.[0])} />}
        <Problem error={act.error} />
        <div className="row">
          <button className="primary" disabled={act.isPending}>
            {act.isPending ? "Starting…" : "Start"}
          </button>
          <Link className="button" href={href(["sessions"])}>
            Go back
          </Link>
        </div>
      </form>
    </Page>
  );
}

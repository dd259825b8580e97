import type { JsonObject } from "@bufbuild/protobuf";
import { type ReactNode, useState } from "react";
import { api } from "turnstead";
import { parse, stringify } from "yaml";

import { useAccess } from "../lib/access";
import { client, useAction, useCall, usePages } from "../lib/client";
import { useDraft } from "../lib/drafts";
import { href, Link, navigate, useRoute } from "../lib/router";
import { confirm } from "../ui/Dialog";
import { Field, Select, TextArea } from "../ui/Form";
import { List, Page } from "../ui/Page";
import { Loaded, Problem } from "../ui/States";
import { Status, Time } from "../ui/Status";

const components = api.ComponentService.method;

const starters: Record<string, string> = {
  agent: "id: reviewer\nharness: claude\nclaude:\n  append_system_prompt: Review the change, and be brief.\n",
  team: "id: crew\nleader: lead\nmembers: [writer]\nagents:\n  - {id: lead, harness: claude}\n  - {id: writer, harness: claude, description: Writes code.}\n",
  workflow: 'id: fix\nagents:\n  - {id: writer, harness: claude}\nsteps:\n  - {agent: writer, prompt: "${{ message }}"}\n  - {command: make test}\n',
};

interface Version {
  config: JsonObject;
  stage: string;
  notes: string;
}

/** The server checks the settings, and its errors name the key and the remedy. What was typed outlasts a reload. */
function Editor({ draftKey, original, onSave, children }: { draftKey: string; original: string; onSave: (version: Version) => Promise<unknown>; children?: ReactNode }) {
  const { can } = useAccess();
  const [edited, setEdited] = useDraft<string>(`editor.${draftKey}`);
  const [notes, setNotes] = useState("");
  const act = useAction();
  const text = edited ?? original;
  const canWrite = can("components:write");
  const saveAs = (stage: string) =>
    act.mutate(async () => {
      const config: unknown = parse(text);
      if (typeof config !== "object" || config === null || Array.isArray(config)) {
        throw new Error("the settings must be a YAML mapping, such as `harness: claude`");
      }
      await onSave({ config: config as JsonObject, stage, notes: notes.trim() });
      setEdited(undefined);
    });
  return (
    <div className="stack">
      {children}
      <TextArea className="mono editor" label="Settings" hint="YAML, as in the config file" rows={16} spellCheck={false} readOnly={!canWrite} value={text} onChange={(event) => setEdited(event.target.value)} />
      <Problem error={act.error} />
      {canWrite && (
        <fieldset className="row wrap bottom" disabled={act.isPending}>
          <Field label="What has changed" value={notes} onChange={(event) => setNotes(event.target.value)} />
          <button onClick={() => saveAs("draft")}>Save as a draft</button>
          <button className="primary" onClick={() => saveAs("published")}>
            Publish
          </button>
        </fieldset>
      )}
    </div>
  );
}

export function NewComponent() {
  const [componentType, setType] = useState("agent");
  const create = async (version: Version) => {
    const { id, userId } = await client.call(components.createComponent, { ...version, componentType });
    navigate(href(["agents", id], { user: userId }));
  };
  return (
    <Page title="New agent">
      <Editor draftKey={`new.${componentType}`} original={starters[componentType] ?? ""} onSave={create}>
        <Select label="Type" options={Object.keys(starters)} value={componentType} onChange={(event) => setType(event.target.value)} />
      </Editor>
    </Page>
  );
}

export function StoredComponent(name: { componentId: string; userId: string }) {
  const { query, setQuery } = useRoute();
  const { can } = useAccess();
  const component = useCall(components.getComponent, name);
  const versions = usePages(components.listComponentVersions, name, (page) => page.versions);
  const act = useAction();
  // The page stays at the newest version that its user knows of, so that a save cannot pass over a colleague's.
  const [known, setKnown] = useState<number>();
  if (known === undefined && component.isFetchedAfterMount && component.data) {
    setKnown(component.data.latestVersion);
  }
  const shown = versions.data?.find(({ version }) => version === Number(query.version ?? known)) ?? versions.data?.[0];

  const save = async (next: Version) => {
    const guard = { latestVersion: known };
    const { latestVersion } = await client.call(components.getComponent, name);
    if (latestVersion !== known) {
      setQuery({ version: String(shown?.version) });
      setKnown(latestVersion);
      throw new Error(`someone has saved version ${latestVersion} meanwhile: look at it below, and save again if yours should follow it`);
    }
    const saved = await (shown?.stage === "draft"
      ? client.call(components.updateComponentVersion, { ...name, ...next, guard, version: shown.version })
      : client.call(components.createComponentVersion, { ...name, ...next, guard }));
    setKnown(Math.max(latestVersion, saved.version));
    setQuery({ version: String(saved.version) });
  };
  const remove = () =>
    confirm({
      title: `Delete ${name.componentId}?`,
      consequence: "Its runs that have not begun fail. Its versions are kept, and `turnstead components restore` brings it back.",
      verb: "Delete",
      action: async () => {
        await client.call(components.deleteComponent, name);
        navigate(href(["agents"]));
      },
    });
  const canChoose = ({ stage, version }: api.ComponentVersion) => can("components:write") && stage === "published" && version !== component.data?.currentVersion;

  return (
    <Page title={component.data?.name || name.componentId} actions={can("components:delete") && <button onClick={remove}>Delete</button>}>
      <Loaded query={component}>
        {({ currentVersion }) => (
          <>
            {shown && (
              <Editor key={shown.version} draftKey={`${name.userId}/${name.componentId}/${shown.version}`} original={stringify(shown.config)} onSave={save}>
                <p className="muted">
                  This is version {shown.version}. {shown.stage === "draft" ? "It is a draft, so it can still change." : "A published version never changes, so saving makes a new one."}
                </p>
              </Editor>
            )}
            <h2>Versions</h2>
            <Problem error={act.error} />
            <List
              label="Versions"
              query={versions}
              keyOf={({ version }) => String(version)}
              empty={null}
              columns={[
                ["Version", ({ version }) => <Link className="name" href={href(["agents", name.componentId], { user: name.userId, version: String(version) })}>Version {version}</Link>],
                ["Stage", ({ version, stage }) => <Status>{version === currentVersion ? "current" : stage}</Status>],
                ["Notes", ({ label, notes }) => [label, notes].filter(Boolean).join(": ")],
                ["Saved", ({ updateTime }) => <Time of={updateTime} />, "number"],
                ["", (row) => canChoose(row) && <button onClick={() => act.mutate(() => client.call(components.setCurrentVersion, { ...name, version: row.version }))}>Make current</button>],
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { Plus, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useCall } from "../lib/client";
import { sentence, words } from "../lib/format";
import { useRoute } from "../lib/router";
import { confirm, Dialog } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { List, Page } from "../ui/Page";
import { Empty } from "../ui/States";
import { Status, Time } from "../ui/Status";

const secrets = api.SecretService.method;

export default function Secrets() {
  const { query, setQuery } = useRoute();
  const { can, caller } = useAccess();
  const userId = query.user?.trim();
  const list = useCall(secrets.listSecrets, { userId });
  const [editing, setEditing] = useState<api.Secret | "new">();
  const [warnings, setWarnings] = useState<string[]>([]);
  const old = editing === "new" ? undefined : editing;

  const put = async ({ name, value, hosts = "", expires }: Record<string, string>) => {
    const expireTime = expires ? timestampFromDate(new Date(expires)) : undefined;
    setWarnings((await client.call(secrets.putSecret, { userId, name, value, hosts: words(hosts), expireTime })).warnings);
  };
  const remove = ({ name }: api.Secret) =>
    confirm({ title: `Delete ${name}?`, consequence: "Runs lose it at once, and its value cannot be brought back.", verb: "Delete", action: () => client.call(secrets.deleteSecret, { userId, name }) });
  const add = can("secrets:write") && (
    <button className="primary" onClick={() => setEditing("new")}>
      <Plus /> New secret
    </button>
  );

  return (
    <Page title="Secrets" actions={add}>
      <div className="row wrap">
        <p className="muted grow">An agent can use a secret at its hosts, and can never read it. Neither can you, once it is stored.</p>
        {!caller.isolated && <input size={12} aria-label="Owner" placeholder={caller.userId || "No user"} value={query.user ?? ""} onChange={(event) => setQuery({ user: event.target.value })} />}
      </div>
      {warnings.map((warning) => (
        <p key={warning} className="note warn" role="alert">
          <TriangleAlert /> {sentence(warning)}
        </p>
      ))}
      <List
        label="Secrets"
        query={{ ...list, data: list.data?.secrets }}
        keyOf={(secret) => secret.name}
        empty={<Empty title="No secrets">Add a git host's token to work on private repositories.</Empty>}
        columns={[
          ["Name", (secret) => <code>{secret.name}</code>],
          ["Hosts", (secret) => secret.hosts.join(", ")],
          ["Expires", ({ expireTime }) => (!expireTime ? "Never" : timestampDate(expireTime) < new Date() ? <Status>expired</Status> : <Time of={expireTime} />)],
          ["Updated", (secret) => <Time of={secret.updateTime} />, "number"],
          [
            "",
            (secret) => (
              <>
                {can("secrets:write") && <button onClick={() => setEditing(secret)}>Replace</button>}
                {can("secrets:delete") && <button onClick={() => remove(secret)}>Delete</button>}
              </>
            ),
          ],
        ]}
      />
      {editing && (
        <Dialog title={old ? `Replace ${old.name}` : "New secret"} verb="Store" onSubmit={put} onClose={() => setEditing(undefined)}>
          <Field label="Name" name="name" required readOnly={!!old} defaultValue={old?.name} hint={!old && "One that has this name is replaced."} />
          <Field label="Value" name="value" type="password" required autoComplete="new-password" />
          <Field label="Hosts" name="hosts" defaultValue={old?.hosts.join(", ")} placeholder="github.com, api.github.com" hint="It is sent to these alone." />
          <Field label="Expires" name="expires" type="datetime-local" hint="Leave it empty for never." />
        </Dialog>
      )}
    </Page>
  );
}

import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useAction, useCall, usePages } from "../lib/client";
import { href, Link, navigate, useRoute } from "../lib/router";
import { confirm, Dialog } from "../ui/Dialog";
import { Checkbox, Choice, Field } from "../ui/Form";
import { List, Page } from "../ui/Page";
import { Empty, Loaded, Problem } from "../ui/States";
import { Status, Time } from "../ui/Status";

const webhooks = api.WebhookService.method;
const events = ["run.completed", "run.failed", "run.cancelled", "run.paused"];

export default function Webhooks() {
  const id = useRoute().parts[1];
  return id ? <Endpoint webhookId={id} /> : <Endpoints />;
}

function SigningSecret({ secret }: { secret: string }) {
  return (
    secret && (
      <p className="note good" role="status">
        <KeyRound />
        <span>
          Copy the signing secret now, since it is not shown again: <code className="select">{secret}</code>
        </span>
      </p>
    )
  );
}

function Endpoints() {
  const { can, caller } = useAccess();
  const list = usePages(webhooks.listWebhooks, {}, (page) => page.webhooks);
  const [isAdding, setAdding] = useState(false);
  const [secret, setSecret] = useState("");
  const create = async (values: Record<string, string>) => {
    const chosen = events.filter((event) => values[event]);
    if (chosen.length === 0) {
      throw new Error("choose at least one event");
    }
    setSecret((await client.call(webhooks.createWebhook, { url: values.url, userId: values.userId, events: chosen })).secret);
  };
  const add = can("webhooks:write") && (
    <button className="primary" onClick={() => setAdding(true)}>
      <Plus /> New webhook
    </button>
  );
  return (
    <Page title="Webhooks" actions={add}>
      <SigningSecret secret={secret} />
      <List
        label="Webhooks"
        query={list}
        keyOf={(hook) => hook.id}
        empty={<Empty title="No webhooks">A webhook is told when a run ends or waits.</Empty>}
        columns={[
          ["URL", (hook) => <Link className="name" href={href(["webhooks", hook.id])}>{hook.url}</Link>],
          ["Status", (hook) => <Status>{hook.disabled ? "off" : "active"}</Status>],
          ["Events", (hook) => hook.events.map((event) => event.replace("run.", "")).join(", ")],
          ["Runs of", (hook) => (hook.fromConfig ? "Everyone" : hook.userId || "No user")],
        ]}
      />
      {isAdding && (
        <Dialog title="New webhook" verb="Add" onSubmit={create} onClose={() => setAdding(false)}>
          <Field label="URL" name="url" required placeholder="https://example.com/hooks/turnstead" />
          {!caller.isolated && <Field label="User" name="userId" placeholder={caller.userId || "No user"} hint="It is told of this user's runs." />}
          {events.map((event) => (
            <Checkbox key={event} name={event} label={event} defaultChecked />
          ))}
        </Dialog>
      )}
    </Page>
  );
}

function Endpoint({ webhookId }: { webhookId: string }) {
  const { query, setQuery } = useRoute();
  const { can } = useAccess();
  const hook = useCall(webhooks.getWebhook, { webhookId });
  const deliveries = usePages(webhooks.listDeliveries, { webhookId, status: query.status }, (page) => page.deliveries, { everyMs: 3000 });
  const [secret, setSecret] = useState("");
  const act = useAction();
  const canWrite = can("webhooks:write");
  const isOwn = hook.data?.fromConfig === false;

  const replay = (deliveryId?: string) => act.mutate(() => client.call(webhooks.replayDeliveries, { webhookId, deliveryId }));
  const rotate = () =>
    confirm({
      title: "Make a new signing secret?",
      consequence: "Your endpoint must be given it before the old one stops being used.",
      verb: "Make a new one",
      action: async () => setSecret((await client.call(webhooks.rotateWebhookSecret, { webhookId })).secret),
    });
  const remove = () =>
    confirm({
      title: "Delete this webhook?",
      consequence: "Its deliveries go with it, also those that have not been made.",
      verb: "Delete",
      action: async () => {
        await client.call(webhooks.deleteWebhook, { webhookId });
        navigate(href(["webhooks"]));
      },
    });
  const actions = (
    <>
      {canWrite && isOwn && <button onClick={() => act.mutate(() => client.call(webhooks.updateWebhook, { webhookId, disabled: !hook.data?.disabled }))}>{hook.data?.disabled ? "Turn on" : "Turn off"}</button>}
      {canWrite && isOwn && <button onClick={rotate}>New secret</button>}
      {can("webhooks:delete") && isOwn && <button onClick={remove}>Delete</button>}
    </>
  );

  return (
    <Page title={hook.data?.url ?? "Webhook"} actions={actions}>
      <SigningSecret secret={secret} />
      <Problem error={act.error} />
      <Loaded query={hook}>
        {({ disabled }) => (
          <>
            <div className="row wrap">
              <h2>Deliveries</h2>
              <span className="muted grow">{disabled && "They wait until it is turned on."}</span>
              <Choice label="Status" value={query.status} options={[["", "Any status"], "pending", "delivered", "failed"]} onChange={(status) => setQuery({ status })} />
              {canWrite && <button onClick={() => replay()}>Replay all that failed</button>}
            </div>
            <List
              label="Deliveries"
              query={deliveries}
              keyOf={(delivery) => delivery.id}
              empty={<Empty title="No deliveries" />}
              columns={[
                ["Event", (delivery) => <Event delivery={delivery} />],
                ["Status", (delivery) => <Status>{delivery.status}</Status>],
                ["Answer", (delivery) => delivery.responseStatus || "", "number"],
                ["Attempts", (delivery) => delivery.attempts, "number"],
                ["Next", (delivery) => <Time of={delivery.nextTime} />, "number"],
                ["Made", (delivery) => <Time of={delivery.createTime} />, "number"],
                ["", (delivery) => canWrite && <button onClick={() => replay(delivery.id)}>Replay</button>],
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Event({ delivery }: { delivery: api.Delivery }) {
  return (
    <>
      <Link className="name" href={href(["sessions", delivery.sessionId, "run"], { run: delivery.runId })}>
        {delivery.type}
      </Link>
      {delivery.error && <p className="muted small">{delivery.error}</p>}
    </>
  );
}

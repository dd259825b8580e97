import { Plus } from "lucide-react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { usePages } from "../lib/client";
import { href, Link, useRoute } from "../lib/router";
import { useAgents } from "../sessions/agents";
import { List, Page } from "../ui/Page";
import { Empty } from "../ui/States";
import { Status, Time } from "../ui/Status";
import { NewComponent, StoredComponent } from "./Component";

export default function Agents() {
  const { parts, query } = useRoute();
  if (parts[1]) {
    return <StoredComponent componentId={parts[1]} userId={query.user ?? ""} />;
  }
  return query.new ? <NewComponent /> : <AgentList />;
}

function structureOf(agent: api.Agent): string {
  if (agent.componentType === "team") {
    return `${agent.leader} leads ${agent.members.join(", ")}`;
  }
  return agent.componentType === "workflow" ? agent.steps.join(" → ") : [agent.harness, agent.model].filter(Boolean).join(" · ");
}

function AgentList() {
  const { can, canOn } = useAccess();
  const agents = useAgents();
  const stored = usePages(api.ComponentService.method.listComponents, {}, (page) => page.components, { enabled: can("components:read") });
  const add = can("components:write") && (
    <Link className="button primary" href={href(["agents"], { new: "1" })}>
      <Plus /> New agent
    </Link>
  );
  return (
    <Page title="Agents" actions={add}>
      <List
        label="Agents that can be run"
        query={agents}
        keyOf={(agent) => `${agent.userId}/${agent.id}`}
        empty={<Empty title="Your token allows no agent" />}
        columns={[
          [
            "Name",
            (agent) => (
              <>
                <strong>{agent.name || agent.id}</strong>
                <p className="muted small">{agent.description}</p>
              </>
            ),
          ],
          ["Type", (agent) => agent.componentType],
          ["Made of", structureOf],
          ["From", (agent) => (agent.version ? `Version ${agent.version}` : "The config file")],
          ["", (agent) => canOn("run", { ...agent, agentId: agent.id }) && <Link className="button" href={href(["sessions"], { new: "1", agent: agent.id })}>Start a session</Link>],
        ]}
      />
      {can("components:read") && (
        <>
          <h2>Stored</h2>
          <List
            label="Stored agents, teams and workflows"
            query={stored}
            keyOf={(component) => `${component.userId}/${component.id}`}
            empty={<Empty title="None is stored">A stored agent, team or workflow has versions, and can be changed while the server runs.</Empty>}
            columns={[
              ["Name", (component) => <Link className="name" href={href(["agents", component.id], { user: component.userId })}>{component.name || component.id}</Link>],
              ["Type", (component) => component.componentType],
              ["Owner", (component) => component.userId || "Shared"],
              ["Current", (component) => (component.currentVersion ? `Version ${component.currentVersion}` : <Status>draft</Status>)],
              ["Updated", (component) => <Time of={component.updateTime} />, "number"],
            ]}
          />
        </>
      )}
    </Page>
  );
}

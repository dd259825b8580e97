import { api } from "turnstead";

import { client, useAction, usePages } from "../lib/client";
import { bytes } from "../lib/format";
import { href, Link } from "../lib/router";
import { confirm } from "../ui/Dialog";
import { List, Page } from "../ui/Page";
import { Empty, Problem } from "../ui/States";
import { Status, Time } from "../ui/Status";

const computers = api.ComputerService.method;
const pollMs = 5000;

export default function Nodes() {
  const nodes = usePages(computers.listNodes, {}, (page) => page.nodes, { everyMs: pollMs });
  const held = usePages(computers.listComputers, {}, (page) => page.computers, { everyMs: pollMs });
  const act = useAction();
  const sweep = () =>
    confirm({
      title: "Give up all warm computers?",
      consequence: "Nothing is lost, but each session's next turn must get a new computer first.",
      verb: "Give them up",
      action: () => client.call(computers.sweepWarm, { all: true }),
    });
  const drain = (node: api.Node) =>
    confirm({
      title: `Drain ${node.name}?`,
      consequence: "It takes no new computer, and gives up the others as their runs end. Its previews move, and its terminals end.",
      verb: "Drain",
      action: () => client.call(computers.drainNode, { nodeId: node.id }),
    });

  return (
    <Page title="Nodes" actions={<button onClick={sweep}>Give up warm computers</button>}>
      <Problem error={act.error} />
      <List
        label="Nodes"
        query={nodes}
        keyOf={(node) => node.id}
        empty={<Empty title="No node has registered">Start sandboxd, and look at its log.</Empty>}
        columns={[
          ["Node", (node) => <strong>{node.name}</strong>],
          ["Status", (node) => <Status>{node.servers.length === 0 ? "down" : node.draining ? "draining" : "up"}</Status>],
          ["Provider", (node) => node.provider],
          [
            "Computers",
            (node) => (
              <span className="row">
                <meter aria-label={`Computers on ${node.name}`} value={node.computers} max={node.capacity} /> {node.computers} of {node.capacity}
              </span>
            ),
          ],
          ["Parked disks", (node) => (node.parkedDisks > 0 ? `${node.parkedDisks} (${bytes(node.parkedBytes)})` : "None")],
          ["Servers", (node) => node.servers.join(", ")],
          [
            "",
            (node) =>
              node.draining ? (
                <button onClick={() => act.mutate(() => client.call(computers.drainNode, { nodeId: node.id, undo: true }))}>Open again</button>
              ) : (
                <button onClick={() => drain(node)}>Drain</button>
              ),
          ],
        ]}
      />
      <h2>Computers</h2>
      <List
        label="Computers"
        query={held}
        keyOf={(computer) => computer.name}
        empty={<Empty title="No computers now" />}
        columns={[
          ["Session", (computer) => (computer.sessionId ? <Link className="name" title={computer.name} href={href(["sessions", computer.sessionId])}>{computer.sessionId}</Link> : "None yet")],
          ["Use", (computer) => <Status>{computer.use}</Status>],
          ["User", (computer) => computer.userId],
          ["Node", (computer) => nodes.data?.find((node) => node.id === computer.nodeId)?.name],
          ["Made", (computer) => <Time of={computer.createTime} />, "number"],
        ]}
      />
    </Page>
  );
}

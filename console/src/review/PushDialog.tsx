import { useState } from "react";
import { api } from "turnstead";

import { client } from "../lib/client";
import { href, navigate } from "../lib/router";
import { useRuns, useSession } from "../session/context";
import { parseFactoryInput } from "../sessions/agents";
import { useRunChoices } from "../sessions/RunOptions";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Field, Select, TextArea } from "../ui/Form";

/** The push is a run, whose progress and result the conversation shows. */
export function PushDialog({ onClose }: { onClose: () => void }) {
  const { session, sessionId } = useSession();
  const earlier = useRuns(sessionId).data?.find((run) => run.push)?.push;
  const [choices] = useRunChoices(sessionId);
  const [opensRequest, setOpensRequest] = useState(earlier ? !!earlier.pullRequest : true);
  const slug = session.name.toLowerCase().match(/[a-z0-9]+/g)?.slice(0, 5).join("-");

  const push = async ({ title, body, base, draft, forge, force, ...rest }: Record<string, string>) => {
    const pullRequest = opensRequest ? { title, body, base, forge, draft: !!draft } : undefined;
    await client.call(api.RunService.method.pushBranch, { ...rest, sessionId, force: !!force, pullRequest, factoryInput: parseFactoryInput(choices.factoryInput) });
    navigate(href(["sessions", sessionId]));
  };

  return (
    <Dialog title="Push a branch" verb="Push" onSubmit={push} onClose={onClose}>
      <Field label="Branch" name="branch" required defaultValue={earlier?.branch ?? (slug && `turnstead/${slug}`)} />
      <Field label="Commit message" name="message" defaultValue={session.name} hint="For what the agent has not committed itself" />
      {session.sources.length > 1 && <Select label="Repository" name="path" options={session.sources.map((source) => [source.path, source.gitUrl])} />}
      {session.sources.length === 0 && <Field label="Repository URL" name="gitUrl" required defaultValue={earlier?.gitUrl} />}
      {!session.sources[0]?.secret && <Field label="Token" name="secret" defaultValue={earlier?.secret} hint="The name of one of your secrets" />}
      <Checkbox label="Open or update a pull request" checked={opensRequest} onChange={(event) => setOpensRequest(event.target.checked)} />
      {opensRequest && (
        <>
          <Field label="Title" name="title" placeholder="The commit's" />
          <TextArea label="Description" name="body" rows={2} />
          <div className="row wrap">
            <Field label="Into branch" name="base" placeholder="The one that was cloned" />
            <Select label="Host" name="forge" defaultValue={earlier?.pullRequest?.forge} options={[["", "By its address"], ["github", "GitHub"], ["gitlab", "GitLab"], ["gitea", "Gitea"]]} />
          </div>
          <Checkbox label="As a draft" name="draft" />
        </>
      )}
      <Checkbox label="Force: drop the branch's commits that this session lacks" name="force" />
    </Dialog>
  );
}

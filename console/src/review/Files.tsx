import { useQuery } from "@tanstack/react-query";
import { Download, File as FileIcon, Folder, Link2 } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import { api } from "turnstead";

import { client, save, useAction, usePages } from "../lib/client";
import { bytes } from "../lib/format";
import { Link, useRoute } from "../lib/router";
import { AtChoice } from "../session/AtChoice";
import { useSession } from "../session/context";
import { Code, languageOf } from "../ui/Code";
import { Empty, Loaded, More, Problem } from "../ui/States";

const workspaces = api.WorkspaceService.method;

const maxText = 1 << 20;
const maxImage = 20 << 20;
/** SVG is left out, and shown as text: opened by itself, it could run a script. */
const imageTypes: Record<string, string> = { png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg", gif: "image/gif", webp: "image/webp" };

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export default function Files() {
  const { query } = useRoute();
  const { sessionId, hrefOf } = useSession();
  const { at: checkpointId, path = "" } = query;
  const listing = usePages(workspaces.listFiles, { sessionId, checkpointId, path, pageSize: 500 }, (page) => page.files);
  const act = useAction();
  // A file's listing is that file alone.
  const file = listing.data?.find((entry) => entry.path === path && entry.type !== api.FileType.DIRECTORY);
  const steps = path.split("/").filter(Boolean);
  const download = async () => {
    const request = { sessionId, checkpointId, path };
    const content = await (file ? client.download(workspaces.readFile, request) : client.download(workspaces.exportWorkspace, request));
    save(file ? nameOf(path) : `${nameOf(path) || "workspace"}.tar`, content);
  };

  return (
    <>
      <div className="toolbar row wrap">
        <AtChoice latest="As last saved" />
        <nav className="grow own-line mono small verbatim" aria-label="Path">
          <Link href={hrefOf("files", { at: checkpointId })}>workspace</Link>
          {steps.map((step, i) => (
            <Fragment key={i}>
              {" / "}
              <Link href={hrefOf("files", { at: checkpointId, path: steps.slice(0, i + 1).join("/") })}>{step}</Link>
            </Fragment>
          ))}
        </nav>
        <button disabled={act.isPending} onClick={() => act.mutate(download)}>
          <Download /> Download
        </button>
      </div>
      <Problem error={act.error} />
      <div className="scroll">
        <Loaded query={listing}>{(entries) => (file ? <Content file={file} checkpointId={checkpointId} /> : <Entries entries={entries} at={checkpointId} />)}</Loaded>
        <More query={listing} />
      </div>
    </>
  );
}

function Entries({ entries, at }: { entries: api.File[]; at?: string }) {
  const { hrefOf } = useSession();
  if (entries.length === 0) {
    return <Empty title="No files here" />;
  }
  const isFolder = (entry: api.File) => entry.type === api.FileType.DIRECTORY;
  return (
    <ul className="entries">
      {entries
        .toSorted((a, b) => Number(isFolder(b)) - Number(isFolder(a)))
        .map((entry) => (
          <li key={entry.path}>
            <Link className="row" href={hrefOf("files", { at, path: entry.path })}>
              {isFolder(entry) ? <Folder /> : entry.target ? <Link2 /> : <FileIcon />}
              <span className="grow clip">{nameOf(entry.path)}</span>
              {entry.type === api.FileType.REGULAR && <span className="muted small">{bytes(entry.sizeBytes)}</span>}
            </Link>
          </li>
        ))}
    </ul>
  );
}

function Content({ file, checkpointId }: { file: api.File; checkpointId?: string }) {
  const { sessionId } = useSession();
  const imageType = imageTypes[languageOf(file.path) ?? ""];
  const canShow = file.type === api.FileType.REGULAR && file.sizeBytes <= (imageType ? maxImage : maxText);
  const content = useQuery({
    queryKey: ["file", sessionId, checkpointId, file.path, String(file.sizeBytes), String(file.modifyTime?.seconds), file.modifyTime?.nanos],
    queryFn: async ({ signal }) => {
      const blob = await client.download(workspaces.readFile, { sessionId, checkpointId, path: file.path }, { signal });
      return imageType ? new Blob([blob], { type: imageType }) : blob.text();
    },
    enabled: canShow,
  });
  if (!canShow) {
    return file.target ? <Empty title="A symbolic link">It points to {file.target}</Empty> : <Empty title={`This file has ${bytes(file.sizeBytes)}`}>Download it to read it.</Empty>;
  }
  return (
    <Loaded query={content}>
      {(known) => {
        if (known instanceof Blob) {
          return <Image content={known} name={file.path} />;
        }
        return known.includes("\0") ? <Empty title="This file is binary">Download it to open it.</Empty> : <Code text={known} language={languageOf(file.path)} />;
      }}
    </Loaded>
  );
}

function Image({ content, name }: { content: Blob; name: string }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(content);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [content]);
  return <img className="picture" src={url} alt={name} />;
}

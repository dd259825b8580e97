import { Paperclip, X } from "lucide-react";
import { type ClipboardEvent, type DragEvent, useRef, useState } from "react";

import { bytes } from "../lib/format";

/** The files that go with the next message. Spread `target` on the form that takes pasted and dropped ones. */
export function useAttachments() {
  const [files, setFiles] = useState<File[]>([]);
  const add = (more: FileList | null) => {
    // A FileList is emptied once its event is over.
    const added = [...(more ?? [])];
    setFiles((earlier) => [...earlier, ...added]);
  };
  const take = (event: ClipboardEvent | DragEvent, data: DataTransfer) => {
    if (data.files.length > 0) {
      event.preventDefault();
      add(data.files);
    }
  };
  const target = {
    onPaste: (event: ClipboardEvent) => take(event, event.clipboardData),
    onDrop: (event: DragEvent) => take(event, event.dataTransfer),
    onDragOver: (event: DragEvent) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  };
  const read = () => Promise.all(files.map(async (file, i) => ({ name: uniqueName(files, i), mediaType: file.type, data: new Uint8Array(await file.arrayBuffer()) })));
  return { files, setFiles, add, target, read };
}

/** A browser calls every pasted screenshot image.png. */
function uniqueName(files: File[], index: number): string {
  const name = files[index]?.name ?? "";
  return files.findIndex((file) => file.name === name) === index ? name : `${index + 1}-${name}`;
}

type Attachments = ReturnType<typeof useAttachments>;

export function AttachButton({ attachments }: { attachments: Attachments }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className="icon" aria-label="Attach files" title="Attach files" onClick={() => input.current?.click()}>
        <Paperclip />
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={(event) => {
          attachments.add(event.target.files);
          event.target.value = "";
        }}
      />
    </>
  );
}

export function Attached({ attachments: { files, setFiles } }: { attachments: Attachments }) {
  return files.map((file, i) => (
    <span key={i} className="chip">
      {file.name} <span className="muted">{bytes(file.size)}</span>
      <button type="button" className="icon" aria-label={`Remove ${file.name}`} onClick={() => setFiles(files.toSpliced(i, 1))}>
        <X />
      </button>
    </span>
  ));
}

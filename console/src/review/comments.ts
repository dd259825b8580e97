import { useDraft } from "../lib/drafts";
import { type Line, signs } from "./patch";

/** A comment on lines of a diff that has not been sent yet. It holds their text, since the file may change meanwhile. */
export interface Comment {
  path: string;
  lines: Line[];
  text: string;
}

const none: Comment[] = [];

export function useComments(sessionId: string) {
  const [comments = none, store] = useDraft<Comment[]>(`comments.${sessionId}`);
  return [comments, (next: Comment[]) => store(next.length > 0 ? next : undefined)] as const;
}

/** Whether a comment belongs below this line. */
export function endsAt(comment: Comment, line: Line): boolean {
  const last = comment.lines.at(-1);
  return last?.kind === line.kind && last.text === line.text && (last.after ?? last.before) === (line.after ?? line.before);
}

export function placeOf({ lines }: Pick<Comment, "lines">): string {
  const kept = lines.flatMap((line) => line.after ?? []);
  const numbers = kept.length > 0 ? kept : lines.flatMap((line) => line.before ?? []);
  const range = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`;
  return kept.length > 0 ? range : `deleted ${range}`;
}

/** Gives the agent each comment with its file, its lines and their code. */
export function messageOf(comments: Comment[]): string {
  const paragraphs = comments.map((comment) => {
    const code = comment.lines.map((line) => `> ${signs[line.kind]}${line.text}`).join("\n");
    return `${comment.path}, ${placeOf(comment)}:\n${code}\n${comment.text}`;
  });
  return paragraphs.length > 0 ? ["Please address these review comments.", ...paragraphs].join("\n\n") : "";
}

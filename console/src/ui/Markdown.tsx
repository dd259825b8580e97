import { lazy, memo, Suspense } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

import { isWebAddress, parseJson } from "../lib/format";
import { type ChartSpec, isChartSpec } from "./chartSpec";
import { Code } from "./Code";
import { Boundary, Loading } from "./States";

const Chart = lazy(() => import("./Chart"));

// An agent's text is hostile. HTML in it stays text, and an image is only named, since loading it would tell its host whatever the address holds.
const components: Components = {
  a: ({ href = "", children }) =>
    isWebAddress(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => <span className="muted">[image: {alt || src}]</span>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  table: ({ children }) => (
    <div className="sideways" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") {
      return null;
    }
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1];
    const spec = language === "chart" && parseJson(text);
    return isChartSpec(spec) ? <LazyChart spec={spec} /> : <Code text={text.replace(/\n$/, "")} language={language} />;
  },
};

export function LazyChart({ spec }: { spec: ChartSpec }) {
  return (
    <Boundary fallback={<Code text={JSON.stringify(spec, null, 2)} />}>
      <Suspense fallback={<Loading />}>
        <Chart spec={spec} />
      </Suspense>
    </Boundary>
  );
}

/** The parser's time grows faster than its input, so a longer text is shown as it is. */
const maxMarkdown = 100_000;

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = <p className="verbatim">{text}</p>;
  return (
    <div className="markdown">
      <Boundary fallback={plain}>
        {text.length > maxMarkdown ? (
          plain
        ) : (
          <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
            {text}
          </ReactMarkdown>
        )}
      </Boundary>
    </div>
  );
});

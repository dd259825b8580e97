import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const lowlight = createLowlight(common);

/** Returns elements, and never markup. A language is a name or a file's extension. */
export function highlight(text: string, language: string): ReactNode {
  return lowlight.registered(language) ? (toJsxRuntime(lowlight.highlight(language, text), { Fragment, jsx, jsxs }) as ReactNode) : text;
}

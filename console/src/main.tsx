import "./styles/base.css";
import "./styles/layout.css";
import "./styles/session.css";
import "./styles/review.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";

import { App } from "./App";
import { queries } from "./lib/client";

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** Renders its content only while it is open. It follows startsOpen until the user has chosen. */
export function Fold({ summary, startsOpen = false, className = "", children }: { summary: ReactNode; startsOpen?: boolean; className?: string; children: ReactNode }) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? startsOpen;
  return (
    <div className={`fold ${className}`}>
      <button type="button" className="summary" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        <ChevronRight className="chevron" />
        {summary}
      </button>
      {isOpen && <div className="content">{children}</div>}
    </div>
  );
}

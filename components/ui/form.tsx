import { type Mutation, useQueryClient } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useRef } from "react";

interface FormProps {
  /** Blocks submitting during work that outlasts the call that started it, such as a job. */
  busy?: boolean;
  children: ReactNode;
  onSubmit(form: HTMLFormElement): void;
}

/**
 * A form that the page handles itself. It is not submitted again while what it started is under way,
 * which may be an upload first. Its button alone is disabled too late for a second Enter.
 */
export function Form({ busy, children, onSubmit }: FormProps): ReactNode {
  const calls = useQueryClient().getMutationCache();
  const started = useRef<Mutation[]>([]);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    // A dialog that was opened from another must not submit that one too.
    event.stopPropagation();
    if (busy || started.current.some(({ state }) => state.status === "pending")) return;
    const earlier = new Set(calls.getAll());
    onSubmit(event.currentTarget);
    started.current = calls.getAll().filter((call) => !earlier.has(call));
  }

  return (
    <form method="post" onSubmit={submit}>
      {children}
    </form>
  );
}

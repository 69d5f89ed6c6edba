import { useQuery } from "@tanstack/react-query";
import { noticeInProblem } from "../../ui/problem";

interface WaysIn {
  /** Whether the admin account has yet to be created. */
  needed?: boolean;
  /** Set when people can sign in through OIDC. */
  provider?: { name?: string };
}

/** Empty until the server has answered. */
export function useWaysIn(): WaysIn {
  const queryFn = async (): Promise<WaysIn> => (await fetch("/api/setup")).json();
  return useQuery({ queryKey: ["setup"], queryFn }).data ?? {};
}

/** Calls a route that needs no account: a GET, or a POST of `body`. */
export async function callOpenRoute<Result>(
  path: string,
  failureText: string,
  body?: object,
): Promise<Result> {
  const response = await fetch(
    path,
    body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    },
  ).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (!response?.ok) throw noticeInProblem(answer) ?? new Error(failureText);
  return answer;
}

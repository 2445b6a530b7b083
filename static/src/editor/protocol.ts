// What the editor and the server say to each other. handlers/ui has the same shapes in Go.
import { explain, unreachable } from "../notices.ts";
import { csrfField, csrfHeader, renewSession } from "../session.ts";
import type { Draft } from "./draft.ts";
import { Failure } from "./failure.ts";

/** A fault in a draft. Lines and columns count from 1, and are 0 where there is no position. */
export interface Problem {
  file: string;
  line: number;
  column: number;
  message: string;
  warning: boolean;
}

/** The answer to a check, a preview or an apply. */
export interface Answer {
  problems: Problem[];
  /** The parameter form, or the plan. It is empty when there is none to show. */
  html: string;
  /** Where to go once a plan is applied. */
  location: string;
  /** The draft on top of someone else's change, when the two could be merged. */
  merged?: Draft;
}

async function accept(response: Response | undefined): Promise<Response> {
  if (!response) throw new Failure(unreachable);
  if (!response.ok) throw new Failure(explain(response.status, await response.text()));
  return response;
}

async function call<T>(url: string, request: RequestInit): Promise<T> {
  if (document.body.dataset.connection === "signed-out") await accept(await renewSession());
  const headers = { "HX-Request": "true", "Content-Type": "application/json", [csrfHeader]: csrfField().value };
  const response = await accept(await fetch(url, { ...request, headers }).catch(() => undefined));
  return (await response.json()) as T;
}

export function get<T>(url: string): Promise<T> {
  return call<T>(url, {});
}

/** Sends a draft, with what the step needs beside it. */
export function post(
  step: "check" | "preview" | "apply" | "rehearse",
  draft: Draft,
  extra: { plan?: string } = {},
): Promise<Answer> {
  const body = JSON.stringify({ draft, ...extra }, (_, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
  return call<Answer>(`/editor/${step}`, { method: "POST", body });
}

// Requests. Each failure becomes an Error whose message a grader can act on.

import { grader, hidesNames } from "./memory.js";

const SECONDS_OF_PATIENCE = 90;
const NO_ANSWER = "The server does not answer. Check that msweep review, and your tunnel, are still running.";

export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, ...(hidesNames() && { hide: 1 }) })}`;
}

export async function answerTo(path, query, options = {}) {
  const headers = { "X-Grader": encodeURIComponent(grader()), "Content-Type": "application/json" };
  const response = await fetch(address(path, query), { headers, ...options }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok) return response;
  const tooLarge = response.status === 413 && "That is too large to send.";
  throw Object.assign(new Error(tooLarge || (await response.text())), { status: response.status });
}

const patience = () => AbortSignal.timeout(SECONDS_OF_PATIENCE * 1000);

export const get = async (path, query) => (await answerTo(`api/${path}`, query, { signal: patience() })).json();

export async function post(path, values, signal = patience()) {
  return (await answerTo(`api/${path}`, {}, { method: "POST", body: JSON.stringify(values), signal })).json();
}

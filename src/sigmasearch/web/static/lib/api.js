// Calls to the server. Every failure becomes an ApiError whose message a person can read.

import { showWarning } from "./notice.js";

const UNREACHABLE = "The server cannot be reached. Check that “sigmasearch review” is still running.";

class ApiError extends Error {
  constructor(message, status = 0, body = {}) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/** An error for something that the page itself turns down, and that trying again would not help. */
export const refusal = (message) => new ApiError(message, 400);

let identity = "";
let viewer = "";

/** Say who reads, so that the server shows them their own answers while a colleague's stay hidden. */
export function viewAs(name) {
  viewer = name;
}

/** Have the server refuse this page's requests if it is restarted on another project. */
export function expectProject(value) {
  identity = value;
}

export const address = (path, query = {}) => {
  const given = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  return `api/${path}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
};

export async function request(method, url, { json, body, seconds } = {}) {
  const headers = {
    ...(identity && { "X-Project": identity }),
    ...(json && { "Content-Type": "application/json" }),
  };
  const signal = seconds ? AbortSignal.timeout(seconds * 1000) : undefined;
  let response, content;
  try {
    response = await fetch(url, { method, headers, signal, body: json ? JSON.stringify(json) : body });
    JSON.parse(response.headers.get("X-Warnings") ?? "[]").forEach(showWarning);
    if (response.status === 204) return null;
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    content = await (isJson ? response.json() : response.blob());
  } catch {
    throw new ApiError(UNREACHABLE);
  }
  if (response.ok) return content;
  throw new ApiError(
    content.detail ?? `The server failed with status ${response.status}.`,
    response.status,
    content,
  );
}

export const get = (path, query) => request("GET", address(path, { viewer: viewer || null, ...query }));

export const post = (path, json, options) => request("POST", address(path), { json, ...options });

export const patch = (path, json) => request("PATCH", address(path), { json });

/** 32 random hex digits. crypto.randomUUID is missing on plain HTTP at any address but localhost. */
export const freshKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );

let unconfirmed = null;

/** Write to the log. Trying the same write again after a failure reuses its key, so it is recorded once. */
export async function record(path, json) {
  const content = JSON.stringify([path, json]);
  if (unconfirmed?.content !== content) unconfirmed = { content, key: freshKey() };
  const entry = await post(path, { ...json, key: unconfirmed.key }, { seconds: 45 });
  unconfirmed = null;
  return entry;
}

/** Run one call at a time, and of those that arrive meanwhile only the last. Slow calls then never queue up. */
export function latestOnly(call) {
  let running = false;
  let waiting = null;
  return async (...given) => {
    waiting = given;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const current = waiting;
        waiting = null;
        await call(...current);
      }
    } finally {
      running = false;
    }
  };
}

// The language server's process, and JSON-RPC with it.
"use strict";

const { spawn } = require("node:child_process");

const METHOD_NOT_FOUND = -32601;

exports.Client = class {
  /** By method, what serves the server's requests and notifications. */
  handlers = {};
  onDeath = () => {};
  #waiting = new Map();
  #lastId = 0;
  #unread = Buffer.alloc(0);
  #isOver = false;
  #child;

  constructor({ program, first, options }, words, log) {
    const child = (this.#child = spawn(program, [...first, ...words], options));
    child.stdout.on("data", (data) => this.#read(data));
    child.stderr.on("data", (data) => log.append(String(data)));
    for (const each of [child, child.stdin]) each.on("error", (error) => log.appendLine(String(error)));
    child.on("close", () => {
      if (!this.#isOver) this.onDeath();
      this.#isOver = true;
      for (const settle of this.#waiting.values()) settle({});
    });
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  /** Gives undefined if it is cancelled, or the server is gone. */
  request(method, params, token) {
    if (this.#isOver) return Promise.resolve(undefined);
    const id = ++this.#lastId, listener = token?.onCancellationRequested(() => this.notify("$/cancelRequest", { id }));
    this.#send({ id, method, params });
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) => {
        this.#waiting.delete(id);
        listener?.dispose();
        if (error && !token?.isCancellationRequested) reject(new Error(error.message));
        else resolve(result ?? undefined);
      });
    });
  }

  /** The server ends when its input does. */
  dispose() {
    this.#isOver = true;
    this.handlers = {};
    this.#child.stdin.end();
  }

  #send(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    if (!this.#isOver) this.#child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  #read(data) {
    this.#unread = Buffer.concat([this.#unread, data]);
    for (let headerEnd; (headerEnd = this.#unread.indexOf("\r\n\r\n")) >= 0; ) {
      const start = headerEnd + 4, end = start + Number(/content-length: *(\d+)/i.exec(this.#unread.subarray(0, start))[1]);
      if (this.#unread.length < end) return;
      const message = JSON.parse(this.#unread.subarray(start, end));
      this.#unread = this.#unread.subarray(end);
      this.#receive(message);
    }
  }

  #receive(message) {
    const { id, method, params } = message, handler = this.handlers[method];
    if (!method) return this.#waiting.get(id)?.(message);
    handler?.(params);
    if (id !== undefined) this.#send(handler ? { id, result: null } : { id, error: { code: METHOD_NOT_FOUND, message: method } });
  }
};

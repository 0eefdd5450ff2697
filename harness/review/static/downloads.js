// A file is fetched first, so that a refusal shows as a message and is not saved as the file.

import { el } from "./dom.js";
import { tell } from "./notices.js";
import { answerTo } from "./server.js";

export async function download(path) {
  tell("Getting the file…");
  const answer = await answerTo(`download/${path}`);
  const name = answer.headers.get("Content-Disposition").split("filename=")[1];
  const address = URL.createObjectURL(await answer.blob());
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  tell(`Downloaded ${name}`, "saved");
}

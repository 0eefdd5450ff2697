// News passes by itself. A failure stays until the next thing that works.

const notice = document.getElementById("notice");
const SECONDS_SHOWN = 4;
let timer;

function show(text, kind) {
  clearTimeout(timer);
  notice.textContent = text;
  notice.className = kind;
}

export const complain = (text) => show(text, "failed");
export const forgive = () => notice.className === "failed" && show("", "");

export function tell(text, kind = "news") {
  show(text, kind);
  timer = setTimeout(() => show("", ""), SECONDS_SHOWN * 1000);
}

export function showTrouble(text) {
  const banner = document.getElementById("trouble");
  banner.textContent = text;
  banner.hidden = !text;
}

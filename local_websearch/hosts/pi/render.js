// A result in Pi's interface: the usual collapsed preview, with find_text's hits highlighted.

import { Text } from "@earendil-works/pi-tui";

const PREVIEW_LINES = 10;

/** Each line is styled on its own, so that the preview can be cut between any two. */
function styledLines(text, spans, theme) {
  const plain = (part) => theme.fg("toolOutput", part);
  const hit = (part) => theme.inverse(plain(part));
  // The spans count code points, and JavaScript's strings count UTF-16 units.
  const characters = Array.from(text);
  const styled = (style, start, end) =>
    characters.slice(start, end).join("").replace(/[^\n]+/g, style);
  let output = "";
  let done = 0;
  for (const [start, end] of spans) {
    output += styled(plain, done, start) + styled(hit, start, end);
    done = end;
  }
  return (output + styled(plain, done)).split("\n");
}

export function renderResult(result, { expanded }, theme, context) {
  const text = result.content.find((block) => block.type === "text")?.text ?? "";
  const lines = styledLines(text, result.details?.highlights ?? [], theme);
  const shown = expanded ? lines : lines.slice(0, PREVIEW_LINES);
  if (shown.length < lines.length) {
    const more = theme.fg("muted", `... (${lines.length - shown.length} more lines,`);
    shown.push(`${more} ${context.keyHint("app.tools.expand", "to expand")}${theme.fg("muted", ")")}`);
  }
  return new Text(shown.join("\n"), 0, 0);
}

// Written by `local-websearch setup pi`. It loads the extension from the Python package, so upgrades apply.

import { existsSync } from "node:fs";

const { extension, argv } = $installation;

export default async function (pi) {
  if (existsSync(extension)) return (await import(extension)).default(pi, argv);
  // Pi would not start if this threw.
  pi.on("session_start", (_event, ctx) => {
    const message = "local-websearch has moved or was uninstalled. Run `local-websearch setup pi` again.";
    if (ctx.hasUI) ctx.ui.notify(message, "warning");
    else console.error(message);
  });
}

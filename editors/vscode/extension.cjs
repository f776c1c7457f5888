// Starts `greenroom lsp`, which does all the rest.
const { existsSync } = require("node:fs");
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {import("vscode").ExtensionContext} context */
exports.activate = async (context) => {
  const own = `${workspace.workspaceFolders?.[0].uri.fsPath}/node_modules/.bin/greenroom`;
  const command = workspace.getConfiguration("greenroom").get("path") || (existsSync(own) ? own : "greenroom");
  const documentSelector = [{ scheme: "file", pattern: "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,json}" }];
  const client = new LanguageClient("greenroom", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
};
